import { UserRoundPlus, X } from 'lucide-react'
import { useId, useRef, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { Definition } from '#shared/definitions'
import { MAX_TEAMMATES } from '#shared/teams'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { ErrorText } from '../ui/ErrorText'
import { modelChoices } from '../ui/labels'
import { Select } from '../ui/Select'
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
      <legend className="caption">Team</legend>
      <ol>
        {roster.map((row, index) => (
          <Teammate
            key={index}
            label={`teammate ${index + 1}`}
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
          Add teammate
        </Button>
        <span className="muted">
          {isFull
            ? `A team has at most ${MAX_TEAMMATES} teammates.`
            : 'The lead splits the goal into tasks. A teammate costs nothing until it has one.'}
        </span>
      </div>
    </fieldset>
  )
}

interface TeammateProps {
  label: string
  row: RosterRow
  definitions: readonly Definition[]
  fault: string | undefined
  onChange: (change: Partial<RosterRow>) => void
  onRemove: () => void
}

function Teammate({ label, row, definitions, fault, onChange, onRemove }: TeammateProps): ReactNode {
  const models = useOverview(({ app }) => app.models)
  const errorId = useId()
  return (
    <li>
      <input
        className="input"
        aria-label={`Name of ${label}`}
        aria-invalid={Boolean(fault)}
        aria-describedby={fault && errorId}
        placeholder="Name"
        value={row.name}
        onChange={(event) => {
          onChange({ name: event.target.value })
        }}
      />
      <Select
        aria-label={`Agent type of ${label}`}
        value={row.agent}
        choices={[{ value: '', label: 'Default agent' }, ...agentChoices(definitions, row.agent)]}
        onChange={(agent) => {
          onChange({ agent })
        }}
      />
      <Select
        aria-label={`Model of ${label}`}
        value={row.model}
        choices={[{ value: '', label: 'Default model' }, ...modelChoices(models)]}
        onChange={(model) => {
          onChange({ model })
        }}
      />
      <Button variant="quiet" small icon={X} label={`Remove ${label}`} onClick={onRemove} />
      <ErrorText id={errorId}>{fault}</ErrorText>
    </li>
  )
}
