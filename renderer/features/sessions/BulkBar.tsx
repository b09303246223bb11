import { Archive, CircleStop, GitMerge, X } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { Session } from '#shared/sessions'
import { Button, ToolbarButton } from '../../ui/Button'
import { ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { keyLabel } from '../../ui/keys'
import { sayError, t } from '../../ui/language'
import { useShortcut } from '../../ui/shortcuts'
import { announce, archive, halt, type UndoableChange } from '../../data/actions'
import { openSessionDialog } from '../../data/navigation'
import { isStoppable } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { useReviews } from '../../data/reviews'
import { supervisor } from '../../data/supervisor'
import { clearChecked, setChecked, uncheckRemoved, useChecked } from './checked'

interface Failure {
  session: Session
  message: string
}

/** Under a list of sessions, while any is checked. Leaving the list unchecks them all. */
export function BulkBar(): ReactNode {
  const hasChecked = useChecked((checked) => checked.size > 0)
  useEffect(() => clearChecked, [])
  useEffect(uncheckRemoved, [])
  return hasChecked && <Bar />
}

function Bar(): ReactNode {
  const checked = useChecked()
  const sessions = useOverview(
    useShallow((overview) =>
      [...checked.values()].map((session) => overview.sessions.get(session.id) ?? session),
    ),
  )
  const stoppable = sessions.filter(isStoppable)
  const inTerminals = sessions.filter(
    ({ running, state, capabilities }) => running && state !== 'offline' && !capabilities.stop,
  )
  const live = sessions.filter(({ archived }) => !archived)
  const reviews = useReviews()
  const agentIds = sessions.flatMap(({ id }) => reviews.get(id)?.agentId ?? [])
  // A narrow list has room for two buttons.
  const offersStop =
    agentIds.length > 0 ? stoppable.length > 0 : sessions.some(({ capabilities }) => capabilities.stop)
  const [outcome, setOutcome] = useState<{ total: number; failures: Failure[] }>()
  const { run, pending } = useAction()

  /** A failure in one session does not stop the others. */
  const forEach = (
    verb: 'stop' | 'archive',
    targets: Session[],
    work: (session: Session) => Promise<UndoableChange>,
  ): void => {
    if (targets.length === 0) return
    run(async () => {
      const results = await Promise.all(
        targets.map((session) =>
          work(session).catch((error: unknown) => ({ session, message: sayError(error) })),
        ),
      )
      setOutcome({ total: targets.length, failures: results.filter((result) => 'message' in result) })
      announce(
        verb,
        results.filter((result) => 'name' in result),
      )
    })
  }
  // What was stopped stays checked, since archiving it often comes next.
  const stopAll = (): void => {
    forEach('stop', stoppable, ({ leadId: id }) => halt(id, () => supervisor.call('agents.stop', { id })))
  }
  const archiveAll = (): void => {
    forEach('archive', live, async (session) => {
      if (isStoppable(session)) throw new Error(t('It is still running. Stop it first.'))
      const change = await archive(session)
      setChecked([session], false)
      return change
    })
  }
  const mergeAll = (): void => {
    if (agentIds.length > 0) openSessionDialog({ name: 'merge', agentIds })
  }
  useShortcut('alt+g', mergeAll)
  useShortcut('alt+s', stopAll)
  useShortcut('alt+e', archiveAll)
  useShortcut('escape', clearChecked)

  return (
    <div className="bulk-bar stack" role="group" aria-label={t('Selected sessions')}>
      {outcome && outcome.failures.length > 0 && <Failures {...outcome} />}
      <div className="actions">
        <p role="status" className="numeric">
          <strong>{t('{{count}} selected', { count: sessions.length })}</strong>
          {stoppable.length > 0 && (
            <span className="muted"> · {t('{{count}} running', { count: stoppable.length })}</span>
          )}
          {inTerminals.length > 0 && (
            <span className="muted"> · {t('{{count}} in a terminal', { count: inTerminals.length })}</span>
          )}
        </p>
        <div className="actions">
          {agentIds.length > 0 && (
            <Button small icon={GitMerge} hint={keyLabel('alt+g')} onClick={mergeAll}>
              {t('Merge…')}
            </Button>
          )}
          {offersStop && (
            <Button
              small
              icon={CircleStop}
              hint={keyLabel('alt+s')}
              disabled={stoppable.length === 0}
              pending={pending}
              onClick={stopAll}
            >
              {t('Stop')}
            </Button>
          )}
          <Button
            small
            icon={Archive}
            hint={keyLabel('alt+e')}
            disabled={live.length === 0}
            pending={pending}
            onClick={archiveAll}
          >
            {t('Move to archive')}
          </Button>
          <ToolbarButton icon={X} label={t('Clear the selection')} onClick={clearChecked} />
        </div>
      </div>
    </div>
  )
}

function Failures({ total, failures }: { total: number; failures: Failure[] }): ReactNode {
  return (
    <>
      <ErrorText>{t('{{count}} of {{total}} did not change.', { count: failures.length, total })}</ErrorText>
      <ul aria-label={t('Problems')} tabIndex={0}>
        {failures.map(({ session, message }) => (
          <li key={session.id} className="verbatim">
            {session.title}: <span className="muted">{message}</span>
          </li>
        ))}
      </ul>
    </>
  )
}
