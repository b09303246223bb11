import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { openAgent } from '../navigation/store'
import { lineage, shownStateOf, subtree } from '../overview/queries'
import { useOverview } from '../overview/store'
import { formatDuration } from '../ui/format'
import { STATE_LABELS } from '../ui/labels'
import { toneOf } from '../ui/StateIcon'
import { useNow } from '../ui/use-now'

const MAX_BARS = 50

/** When each of a session's agents ran. */
export function Timeline({ session, selectedId }: { session: Session; selectedId: AgentId }): ReactNode {
  const overview = useOverview()
  const agents = subtree(overview, session.leadId)
  const now = useNow(session.running ? 2000 : null)
  const start = session.createdAt
  const end = Math.max(
    start + 1,
    ...agents.map(({ createdAt, endedAt }) => endedAt ?? Math.max(createdAt, now)),
  )
  const share = (ms: number): string => `${(100 * ms) / (end - start)}%`

  return (
    <section>
      <h3 className="caption">
        Session timeline <span className="numeric muted push">{formatDuration(end - start)}</span>
      </h3>
      {agents.slice(0, MAX_BARS).map((agent) => {
        const { id, createdAt, endedAt } = agent
        const name = agent.name ?? agent.type
        const state = shownStateOf(overview, agent)
        const depth = lineage(overview, id).length - 1
        const duration = (endedAt ?? end) - createdAt
        const label = `${name}: ${STATE_LABELS[state]}, ${formatDuration(duration)}`
        return (
          <button
            key={id}
            type="button"
            className="timeline-row"
            aria-label={label}
            title={label}
            aria-current={id === selectedId}
            onClick={() => {
              openAgent(id)
            }}
          >
            <span className="truncate" style={{ paddingInlineStart: depth * 6 }}>
              {name}
            </span>
            <span className="timeline-track">
              <span
                data-tone={toneOf(state)}
                style={{ left: share(createdAt - start), width: share(duration) }}
              />
            </span>
          </button>
        )
      })}
      {agents.length > MAX_BARS && <p className="muted">and {agents.length - MAX_BARS} more</p>}
    </section>
  )
}
