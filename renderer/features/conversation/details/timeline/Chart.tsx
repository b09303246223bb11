import { Ban } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { isDelegate } from '#shared/sessions'
import { SPAN_KINDS, type Lane, type Timeline } from '#shared/timeline'
import { t } from '../../../../ui/language'
import { openAgent, seek } from '../../../../data/navigation'
import { labelOf, lineage } from '../../../../data/overview/queries'
import { useAgent, useOverview } from '../../../../data/overview/store'
import { formatDuration } from '../../../../ui/format'
import { Track } from './Track'
import { ACTIVITY_NAMES } from './wording'
import './timeline.css'

const INDENT_PX = 7

interface Props {
  timeline: Timeline
  lanes: Lane[]
  selectedId: AgentId
  /** With room for a scale and each agent's totals. */
  isWide?: boolean
  onLeave?: () => void
}

export function Chart({ lanes, ...props }: Props): ReactNode {
  const [pointedAt, setPointedAt] = useState<string | null>(null)
  const { timeline, isWide } = props
  return (
    <div className="timeline" data-wide={isWide ? '' : undefined}>
      <table aria-label={t('Session timeline')}>
        {isWide && (
          <thead className="caption">
            <tr>
              <th scope="col">{t('Agent')}</th>
              <th scope="col">
                <div className="timeline-scale numeric">
                  <span>0</span>
                  <span>{formatDuration(timeline.ms / 2)}</span>
                  <span>{formatDuration(timeline.ms)}</span>
                </div>
              </th>
              {SPAN_KINDS.map((activity) => (
                <th key={activity} scope="col">
                  {ACTIVITY_NAMES[activity]}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>
          {lanes.map((lane) => (
            <Row key={lane.agentId} {...props} lane={lane} onPoint={setPointedAt} />
          ))}
        </tbody>
      </table>
      <footer className="muted">
        <ul className="timeline-legend" aria-label={t('Legend')}>
          {SPAN_KINDS.map((activity) => (
            <li key={activity}>
              <span data-activity={activity} /> {ACTIVITY_NAMES[activity]}
            </li>
          ))}
          <li>
            <Ban size={11} strokeWidth={2.75} /> {t('Denial')}
          </li>
          {timeline.breaks.length > 0 && (
            <li>
              <span className="timeline-break" /> {t('Idle time left out')}
            </li>
          )}
        </ul>
        <p className="timeline-readout truncate">{pointedAt}</p>
      </footer>
    </div>
  )
}

interface RowProps extends Omit<Props, 'lanes'> {
  lane: Lane
  onPoint: (label: string | null) => void
}

function Row({ lane, timeline, selectedId, isWide, onLeave, onPoint }: RowProps): ReactNode {
  const agent = useAgent(lane.agentId)
  const level = useOverview((overview) => lineage(overview, lane.agentId).length - 1)
  if (!agent) return null
  const task = isDelegate(agent) ? agent.description : ''
  const name = labelOf(agent)
  const open = (): void => {
    openAgent(agent.id)
    onLeave?.()
  }
  return (
    <tr>
      <th scope="row">
        <button
          type="button"
          className="truncate"
          title={agent.description}
          aria-current={agent.id === selectedId}
          style={{ paddingInlineStart: level * INDENT_PX }}
          onClick={open}
        >
          {name} {task !== name && <span className="muted">{task}</span>}
        </button>
      </th>
      <td>
        <Track
          name={name}
          lane={lane}
          timeline={timeline}
          onPoint={onPoint}
          onGo={({ seq }) => {
            open()
            seek({ seq, words: [] })
          }}
        />
      </td>
      {isWide &&
        SPAN_KINDS.map((activity) => (
          <td key={activity} className="numeric">
            {lane.totals[activity] > 0 ? formatDuration(lane.totals[activity]) : '–'}
          </td>
        ))}
    </tr>
  )
}
