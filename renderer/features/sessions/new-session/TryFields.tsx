import { CopyPlus, X } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { runtimeTitle, type RuntimeInfo } from '#shared/runtimes'
import { MAX_TRIES } from '#shared/sessions'
import { Button, ToolbarButton } from '../../../ui/Button'
import { TextInput } from '../../../ui/Field'
import { t } from '../../../ui/language'
import { Select } from '../../../ui/Select'
import { useModelChoices } from './fields'
import type { Form, TryRow } from './form'
import { edit } from './store'

export function TryFields({ form, runtimes }: { form: Form; runtimes: readonly RuntimeInfo[] }): ReactNode {
  const { tries, runtime, model } = form
  const ref = useRef<HTMLFieldSetElement>(null)
  const isFull = tries.length + 1 >= MAX_TRIES

  const resize = (rows: TryRow[], thenFocus: string): void => {
    flushSync(() => edit({ tries: rows }))
    ref.current?.querySelector<HTMLElement>(thenFocus)?.focus()
  }
  const add = (): void =>
    resize([...tries, { runtime: runtime ?? DEFAULT_RUNTIME, model }], 'li:last-child button')

  return (
    <fieldset ref={ref} className="roster">
      <legend className="caption">{t('Tries')}</legend>
      <ol>
        {tries.map((row, index) => (
          <Try
            key={index}
            number={index + 2}
            row={row}
            runtimes={runtimes}
            onChange={(changed) => edit({ tries: tries.with(index, changed) })}
            onRemove={() => resize(tries.toSpliced(index, 1), '.actions button')}
          />
        ))}
      </ol>
      <div className="actions">
        <Button small icon={CopyPlus} disabled={isFull} onClick={add}>
          {t('Add a try')}
        </Button>
        <span className="muted small">
          {tries.length > 0
            ? t('Try 1 is as set above. Each try has its own worktree, budget and cost.')
            : t('Run the task several times, compare the work, and land the best.')}
        </span>
      </div>
    </fieldset>
  )
}

interface TryProps {
  number: number
  row: TryRow
  runtimes: readonly RuntimeInfo[]
  onChange: (row: TryRow) => void
  onRemove: () => void
}

function Try({ number, row, runtimes, onChange, onRemove }: TryProps): ReactNode {
  const runtime = runtimes.find(({ name }) => name === row.runtime)
  const models = useModelChoices(runtime)
  const names = new Set([
    ...runtimes.filter(({ available }) => available).map(({ name }) => name),
    row.runtime,
  ])
  const unset = t(runtime?.choices ? 'Agent’s choice' : 'From settings')
  const model = {
    'aria-label': t('Model of try {{number}}', { number }),
    value: row.model,
    onChange: (chosen: string) => onChange({ ...row, model: chosen }),
  }
  return (
    <li>
      <span>{t('Try {{number}}', { number })}</span>
      <Select
        aria-label={t('Runtime of try {{number}}', { number })}
        value={row.runtime}
        choices={Array.from(names, (value) => ({ value, label: runtimeTitle(value) }))}
        onChange={(chosen) => chosen !== row.runtime && onChange({ runtime: chosen, model: '' })}
      />
      {models.length > 0 ? (
        <Select {...model} choices={[{ value: '', label: unset }, ...models]} />
      ) : (
        <TextInput {...model} placeholder={unset} />
      )}
      <ToolbarButton icon={X} label={t('Remove try {{number}}', { number })} onClick={onRemove} />
    </li>
  )
}
