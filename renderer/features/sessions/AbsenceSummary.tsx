import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { Session } from '#shared/sessions'
import { ActionButton, ToolbarButton } from '../../ui/Button'
import { Fold } from '../../ui/Fold'
import { costLabel } from '../../ui/format'
import { language, t } from '../../ui/language'
import { StateIcon } from '../../ui/StateIcon'
import { loadSince, useLoadingSince } from '../../data/overview/pages'
import { liveSessions, unloadedCount } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { useQuery } from '../../data/use-query'
import { AgentLink } from '../common/AgentLink'
import { dismissSummary, markRead, outcomeOf, useAbsence, type Outcome, type Period } from './absence'

/** Spending alone is reported only after an absence this long, since working agents always spend. */
const LONG_ABSENCE_MS = 15 * 60_000

const PHRASES = {
  failed: '{{count}} failed',
  asked: '{{count}} asked for you',
  finished: '{{count}} finished',
} as const

const clock = new Intl.DateTimeFormat(language, { timeStyle: 'short' })
const calendar = new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'short' })

/** What failed, asked, finished and was spent while the user was away. It sits under the tree, so no row moves. */
export function AbsenceSummary(): ReactNode {
  const missed = useAbsence((absence) => absence.missed)
  return missed && <Summary period={missed} />
}

function useSessions(period: Period, outcome: Outcome): Session[] {
  return useOverview(
    useShallow((overview) =>
      liveSessions(overview).filter((session) => outcomeOf(overview, session, period) === outcome),
    ),
  )
}

function Summary({ period }: { period: Period }): ReactNode {
  const { since, until } = period
  const failed = useSessions(period, 'failed')
  const asked = useSessions(period, 'asked')
  const finished = useSessions(period, 'finished')
  const spent = useQuery('usage.since', { at: since }, until).result
  const sessions = [...failed, ...asked, ...finished]
  const hasUnread = sessions.some(({ unread }) => unread)
  // A new browser has no record of the user's last look.
  const isFirstLook = since === 0
  // That look would load every session there is, so it waits to be asked.
  useLoadingSince(isFirstLook ? null : since)
  const isPartial = useOverview((overview) => overview.since > since && unloadedCount(overview) > 0)
  const hasSpent = !isFirstLook && spent !== undefined && spent.costUsd !== 0
  const isNews = isFirstLook
    ? hasUnread
    : sessions.length > 0 || (hasSpent && until - since >= LONG_ABSENCE_MS)
  if (!isNews) return null

  const markAllRead = async (): Promise<void> => {
    await loadSince(since)
    const overview = useOverview.getState()
    await markRead(liveSessions(overview).filter((session) => outcomeOf(overview, session, period)))
    dismissSummary()
  }
  const isSameDay = new Date(since).toDateString() === new Date(until).toDateString()
  return (
    <section className="absence" aria-label={t('Since you last looked')}>
      <header className="row">
        <h2>
          {isFirstLook
            ? t('So far')
            : t('Since {{time}}', { time: (isSameDay ? clock : calendar).format(since) })}
          {hasSpent && (
            <span className="muted numeric"> · {t('{{cost}} spent', { cost: costLabel(spent) })}</span>
          )}
        </h2>
        {hasUnread && (
          <ActionButton variant="quiet" small action={markAllRead}>
            {t('Mark all read')}
          </ActionButton>
        )}
        <ToolbarButton icon={X} label={t('Close the summary')} onClick={dismissSummary} />
      </header>
      <div className="absence-outcomes">
        <Sessions outcome="failed" sessions={failed} />
        <Sessions outcome="asked" sessions={asked} />
        <Sessions outcome="finished" sessions={finished} isPartial={isPartial} />
        {isPartial && (
          <ActionButton variant="quiet" small action={() => loadSince(since)}>
            {t('Count the older ones too')}
          </ActionButton>
        )}
      </div>
    </section>
  )
}

interface SessionsProps {
  outcome: Outcome
  sessions: Session[]
  /** There may be more among those that are not loaded. */
  isPartial?: boolean
}

function Sessions({ outcome, sessions, isPartial }: SessionsProps): ReactNode {
  if (sessions.length === 0) return null
  const summary = (
    <>
      <span aria-hidden>
        <StateIcon state={outcome === 'finished' ? 'completed' : outcome} />
      </span>
      {t(isPartial ? 'At least {{count}} finished' : PHRASES[outcome], { count: sessions.length })}
    </>
  )
  return (
    <Fold summary={summary}>
      <ul>
        {sessions.map(({ id, leadId }) => (
          <li key={id} className="truncate">
            <AgentLink id={leadId} />
          </li>
        ))}
      </ul>
    </Fold>
  )
}
