import { Pencil, Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import {
  BUILT_IN_MODELS,
  describeModel,
  MODEL_ALIASES,
  resolveModel,
  type Model,
  type Price,
} from '#shared/models'
import { Button, ToolbarButton } from '../../ui/Button'
import { FormDialog } from '../../ui/Dialog'
import { Checkbox, ErrorText, TextField } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { modelChoices } from '../../ui/labels'
import { language, sayError, t } from '../../ui/language'
import { plainChoices } from '../../ui/Select'
import { typedNumber } from '../../ui/typed-number'
import { useOverview } from '../../data/overview/store'
import { ChoiceSetting, Group, type SectionProps } from './Setting'

const price = new Intl.NumberFormat(language, { minimumFractionDigits: 2, maximumFractionDigits: 4 })
const tokens = new Intl.NumberFormat(language, { notation: 'compact' })

export function ModelsSection({ report, save }: SectionProps): ReactNode {
  const models = useOverview(({ app }) => app.models)
  /** Null adds a model. */
  const [editedId, setEditedId] = useState<string | null>()
  const { defaultModel = '', models: overrides } = report.values

  return (
    <>
      <Group title={t('New sessions')}>
        <ChoiceSetting
          label={t('Default model')}
          help={t('Used unless the session, its definition or its project names one.')}
          value={defaultModel}
          choices={[
            { value: '', label: t('As in Claude Code, or sonnet') },
            ...plainChoices(MODEL_ALIASES),
            ...modelChoices(models),
          ]}
          save={(chosen) => save({ defaultModel: chosen || null })}
        />
      </Group>
      <Group title={t('Prices, in US dollars per million tokens')}>
        <table className="model-table">
          <thead className="caption">
            <tr>
              <th>{t('Model')}</th>
              {RATES.map(({ key, label }) => (
                <th key={key}>{label}</th>
              ))}
              <th>{t('Context')}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {Object.entries(models).map(([id, model]) => (
              <tr key={id}>
                <th scope="row">
                  <code>{id}</code>
                  {model.alias && resolveModel(model.alias, models) === id && (
                    <span className="badge">{model.alias}</span>
                  )}
                  {model.isRetired && <span className="badge">{t('Retired')}</span>}
                  {id in overrides && (
                    <span className="badge">
                      {id in BUILT_IN_MODELS ? t('Overridden') : t('Added by you')}
                    </span>
                  )}
                </th>
                {RATES.map(({ key }) => (
                  <td key={key}>{model.price ? price.format(model.price[key]) : t('Unknown')}</td>
                ))}
                <td>{tokens.format(model.contextTokens)}</td>
                <td>
                  <ToolbarButton
                    icon={Pencil}
                    label={t('Edit {{name}}', { name: id })}
                    onClick={() => setEditedId(id)}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        <div className="settings-line">
          <p className="muted">
            {t('A new price counts from the next request on, and fills in costs that were unknown.')}
          </p>
          <Button icon={Plus} onClick={() => setEditedId(null)}>
            {t('Add a model')}
          </Button>
        </div>
      </Group>
      {editedId !== undefined && (
        <ModelDialog id={editedId} report={report} save={save} onClose={() => setEditedId(undefined)} />
      )}
    </>
  )
}

type Rate = Exclude<keyof Price, 'cacheWrite1h'>

const RATES: { key: Rate; label: string }[] = [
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
function ModelDialog({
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

  const submit = (): void => {
    setIsChecked(true)
    if ((Object.keys(typed) as (keyof Typed)[]).some((key) => faultOf(key, typed))) return
    run(() => save({ models: { [typed.id.trim()]: overrideOf(typed, adaptive) } }).then(onClose))
  }
  const remove = (removed: string): void => {
    const wasDefault = report.values.defaultModel === removed && !(removed in BUILT_IN_MODELS)
    run(() => save({ models: { [removed]: null }, ...(wasDefault && { defaultModel: null }) }).then(onClose))
  }
  const field = ({ key, label }: { key: keyof Typed; label: string }): ReactNode => (
    <TextField
      key={key}
      label={label}
      error={isChecked ? faultOf(key, typed) : undefined}
      data-autofocus
      value={typed[key]}
      onChange={(text) => setTyped({ ...typed, [key]: text })}
    />
  )

  return (
    <FormDialog
      title={id ?? t('Add a model')}
      onClose={onClose}
      submitLabel={t('Save')}
      secondary={
        id !== null &&
        id in report.values.models && (
          <Button onClick={() => remove(id)}>
            {id in BUILT_IN_MODELS ? t('Restore the built-in values') : t('Remove')}
          </Button>
        )
      }
      pending={pending}
      onSubmit={submit}
    >
      {id === null && field({ key: 'id', label: t('Model id') })}
      <p className="muted">{t('Prices, in US dollars per million tokens')}</p>
      <div className="field-pairs">{[...RATES, ...SIZES].map(field)}</div>
      <Checkbox checked={adaptive} onChange={setAdaptive}>
        {t('It takes adaptive thinking and an effort level')}
      </Checkbox>
      <ErrorText>{sayError(error)}</ErrorText>
    </FormDialog>
  )
}
