import { useState, type ReactNode, type SubmitEvent } from 'react'
import { BUILT_IN_MODELS, describeModel, type Model, type Price } from '#shared/models'
import { sayError, t } from '../../ui/language'
import { useOverview } from '../../data/overview/store'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { ErrorText } from '../../ui/ErrorText'
import { Field } from '../../ui/Field'
import { TextInput } from '../../ui/TextInput'
import { useAction } from '../../ui/use-action'
import { typedNumber } from './typed-number'
import type { SectionProps } from './use-settings'

type Rate = Exclude<keyof Price, 'cacheWrite1h'>

export const RATES: { key: Rate; label: string }[] = [
  { key: 'input', label: t('Input') },
  { key: 'output', label: t('Output') },
  { key: 'cacheWrite', label: t('Cache write') },
  { key: 'cacheRead', label: t('Cache read') },
]
const SIZES = [
  { key: 'contextTokens', label: t('Context (tokens)') },
  { key: 'maxOutputTokens', label: t('Longest reply (tokens)') },
] as const

type Typed = Record<'id' | Rate | (typeof SIZES)[number]['key'], string>

function typedOf(id: string, model: Model): Typed {
  const rates = RATES.map(({ key }) => [key, String(model.price?.[key] ?? '')])
  const sizes = SIZES.map(({ key }) => [key, String(model[key])])
  return { id, ...Object.fromEntries([...rates, ...sizes]) } as Typed
}

function isPriced(typed: Typed): boolean {
  return RATES.some(({ key }) => typed[key].trim() !== '')
}

function faultOf(key: keyof Typed, typed: Typed): string | undefined {
  if (key === 'id')
    return /^\S+$/.test(typed.id.trim()) ? undefined : t('Give the id that the API knows it by.')
  const value = typedNumber(typed[key])
  if (SIZES.some((size) => size.key === key)) {
    return Number.isInteger(value) && value > 0 ? undefined : t('Give a whole number above zero.')
  }
  return isPriced(typed) && Number.isNaN(value) ? t('Give a price, such as 2.5.') : undefined
}

/** Holds only what differs from the built-in table, so that the rest follows Treeline's updates. */
function overrideOf(typed: Typed, adaptive: boolean): Record<string, unknown> {
  const base = describeModel(typed.id.trim(), BUILT_IN_MODELS)
  const own = <Value,>(value: Value, usual: Value): Value | null => (value === usual ? null : value)
  const hasOwnPrice =
    isPriced(typed) && RATES.some(({ key }) => typedNumber(typed[key]) !== base.price?.[key])
  return {
    price: hasOwnPrice ? Object.fromEntries(RATES.map(({ key }) => [key, typedNumber(typed[key])])) : null,
    ...Object.fromEntries(SIZES.map(({ key }) => [key, own(typedNumber(typed[key]), base[key])])),
    adaptive: own(adaptive, base.adaptive),
  }
}

/** A null `id` adds a model. */
export function ModelDialog({
  id,
  report,
  save,
  onClose,
}: SectionProps & { id: string | null; onClose: () => void }): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const model = describeModel(id ?? '', models)
  const [typed, setTyped] = useState(typedOf(id ?? '', model))
  const [adaptive, setAdaptive] = useState(model.adaptive)
  const [isChecked, setIsChecked] = useState(false)
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    setIsChecked(true)
    if ((Object.keys(typed) as (keyof Typed)[]).some((key) => faultOf(key, typed))) return
    run(() => save({ models: { [typed.id.trim()]: overrideOf(typed, adaptive) } }).then(onClose))
  }
  const remove = (removed: string): void => {
    const wasDefault = report.values.defaultModel === removed && !(removed in BUILT_IN_MODELS)
    run(() => save({ models: { [removed]: null }, ...(wasDefault && { defaultModel: null }) }).then(onClose))
  }
  const field = ({ key, label }: { key: keyof Typed; label: string }): ReactNode => (
    <Field key={key} label={label} error={isChecked ? faultOf(key, typed) : undefined}>
      {(control) => (
        <TextInput
          {...control}
          data-autofocus
          value={typed[key]}
          onChange={(text) => {
            setTyped({ ...typed, [key]: text })
          }}
        />
      )}
    </Field>
  )

  return (
    <Dialog title={id ?? t('Add a model')} onClose={onClose}>
      <form className="dialog-form model-form" onSubmit={submit}>
        {id === null && field({ key: 'id', label: t('Model id') })}
        <p className="muted">{t('Prices, in US dollars per million tokens')}</p>
        <div>{[...RATES, ...SIZES].map(field)}</div>
        <label>
          <input
            type="checkbox"
            checked={adaptive}
            onChange={(event) => {
              setAdaptive(event.target.checked)
            }}
          />
          {t('It takes adaptive thinking and an effort level')}
        </label>
        <ErrorText>{sayError(error)}</ErrorText>
        <footer className="actions">
          {id !== null && id in report.values.models && (
            <Button
              onClick={() => {
                remove(id)
              }}
            >
              {id in BUILT_IN_MODELS ? t('Restore the built-in values') : t('Remove')}
            </Button>
          )}
          <span className="push" />
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" pending={pending}>
            {t('Save')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
