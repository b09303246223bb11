import { UserRoundPlus, X } from 'lucide-react'
import { useId, useRef, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { Definition } from '#shared/definitions'
import { MAX_TEAMMATES } from '#shared/teams'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Button } from '../../../ui/Button'
import { ErrorText } from '../../../ui/ErrorText'
import { modelChoices } from '../../../ui/labels'
import { Select } from '../../../ui/Select'
import { TextInput } from '../../../ui/TextInput'
import { agentChoices } from './agent-choices'
import type { RosterRow } from './form'
import { edit, useForm } from './store'

interface Props {
  definitions: readonly Definition[]
  /** By row. */
  faults: readonly (string | undefined)[]
}

export function RosterFields({ definitions, faults }: Props): ReactNode {
  const roster = useForm((form) => form.roster)
  const ref = useRef<HTMLFieldSetElement>(null)
  const isFull = roster.length >= MAX_TEAMMATES

  const resize = (rows: RosterRow[], thenFocus: string): void => {
    flushSync(() => {
      edit({ roster: rows })
    })
    ref.current?.querySelector<HTMLElement>(thenFocus)?.focus()
  }

  return (
    <fieldset ref={ref} className="roster">
      <legend className="caption">{t('Team')}</legend>
      <ol>
        {roster.map((row, index) => (
          <Teammate
            key={index}
            number={index + 1}
            row={row}
            definitions={definitions}
            fault={faults[index]}
            onChange={(change) => {
              edit({ roster: roster.with(index, { ...row, ...change }) })
            }}
            onRemove={() => {
              resize(roster.toSpliced(index, 1), '.actions button')
            }}
          />
        ))}
      </ol>
      <div className="actions">
        <Button
          small
          icon={UserRoundPlus}
          disabled={isFull}
          onClick={() => {
            resize([...roster, { name: '', agent: '', model: '' }], 'li:last-child input')
          }}
        >
          {t('Add teammate')}
        </Button>
        <span className="muted">
          {isFull
            ? t('A team has at most {{limit}} teammates.', { limit: MAX_TEAMMATES })
            : t('The lead splits the goal into tasks. A teammate costs nothing until it has one.')}
        </span>
      </div>
    </fieldset>
  )
}

interface TeammateProps {
  number: number
  row: RosterRow
  definitions: readonly Definition[]
  fault: string | undefined
  onChange: (change: Partial<RosterRow>) => void
  onRemove: () => void
}

function Teammate({ number, row, definitions, fault, onChange, onRemove }: TeammateProps): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const errorId = useId()
  return (
    <li>
      <TextInput
        aria-label={t('Name of teammate {{number}}', { number })}
        aria-invalid={Boolean(fault)}
        aria-describedby={fault && errorId}
        placeholder={t('Name')}
        value={row.name}
        onChange={(text) => {
          onChange({ name: text })
        }}
      />
      <Select
        aria-label={t('Agent type of teammate {{number}}', { number })}
        value={row.agent}
        choices={[{ value: '', label: t('Default agent') }, ...agentChoices(definitions, row.agent)]}
        onChange={(agent) => {
          onChange({ agent })
        }}
      />
      <Select
        aria-label={t('Model of teammate {{number}}', { number })}
        value={row.model}
        choices={[{ value: '', label: t('Default model') }, ...modelChoices(models)]}
        onChange={(model) => {
          onChange({ model })
        }}
      />
      <Button
        variant="quiet"
        small
        icon={X}
        label={t('Remove teammate {{number}}', { number })}
        onClick={onRemove}
      />
      <ErrorText id={errorId}>{fault}</ErrorText>
    </li>
  )
}
