import { memo, useRef, type ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { toggleChecked, useChecked } from '../sessions/bulk/store'
import { t } from '../../ui/language'
import { visitAgent } from '../../data/navigation'
import { useOverview } from '../../data/overview/store'
import { SessionMenu } from '../sessions/actions/SessionMenu'
import { Denials } from '../sessions/tree/Denials'
import { SessionMarks } from '../sessions/tree/SessionMarks'
import { Age } from '../../ui/Age'
import { formatCost } from '../../ui/format'
import { chordOf } from '../../ui/keys'
import { modelLabel, stateLabel } from '../../ui/labels'
import { baseName } from '../../ui/paths'
import { StateIcon } from '../../ui/StateIcon'

export const SessionRow = memo(function SessionRow({ listed }: { listed: Session }): ReactNode {
  const session = useOverview(({ sessions }) => sessions.get(listed.id)) ?? listed
  const { id, leadId, title, project, state, denials, openDenials } = session
  const isChecked = useChecked((checked) => checked.has(id))
  const rowRef = useRef<HTMLButtonElement>(null)
  const toggle = (): void => {
    toggleChecked(session)
    // The arrows go on from this row.
    rowRef.current?.focus()
  }
  return (
    <>
      {!session.archived && (
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={t('Select {{title}}', { title })}
          checked={isChecked}
          onChange={toggle}
        />
      )}
      <button
        ref={rowRef}
        type="button"
        className="archive-columns"
        data-row
        onKeyDown={(event) => {
          if (chordOf(event) === 'alt+x' && !session.archived) toggle()
        }}
        onClick={() => {
          visitAgent(id, leadId)
        }}
      >
        <span className="archive-title">
          <StateIcon state={state} label={stateLabel(state, session.watched)} />
          <span className="truncate" title={title}>
            {title}
          </span>
          <SessionMarks session={session} />
          {!session.archived && (
            <span className="badge" title={t('Also in the Agents view')}>
              {t('live')}
            </span>
          )}
          <Denials open={openDenials} resolved={denials - openDenials} />
        </span>
        <span className="truncate" title={project}>
          {baseName(project)}
        </span>
        <span className="truncate" title={session.model}>
          {modelLabel(session.model)}
        </span>
        <span className="numeric">{session.agents}</span>
        <span className="numeric">{formatCost(session.usage.costUsd)}</span>
        <Age since={session.updatedAt} />
      </button>
      <SessionMenu session={session} />
    </>
  )
})
