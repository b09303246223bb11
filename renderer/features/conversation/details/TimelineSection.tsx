import { useVirtualizer } from '@tanstack/react-virtual'
import { Ban, Maximize2 } from 'lucide-react'
import { memo, useMemo, useState, type ReactNode } from 'react'
import type { AgentId, SessionId } from '#shared/ids'
import { isDelegate, type Session } from '#shared/sessions'
import { advanced, isWork, SPAN_KINDS, type Lane, type Timeline } from '#shared/insights'
import { ToolbarButton } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { formatDuration } from '../../../ui/format'
import { useNow } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { openAgent, revealEntry } from '../../../data/navigation'
import { labelOf, lineage } from '../../../data/overview/queries'
import { useAgent, useOverview } from '../../../data/overview/store'
import { useQuery } from '../../../data/use-query'
import { Section } from './Facts'
import { ACTIVITY_NAMES, Track } from './TimelineTrack'

const WORKING_TICK_MS = 1000
const WAITING_TICK_MS = 5000

/** Queries only when the session changes. In between, ongoing spans are extended by the local clock. */
export function useTimeline(id: SessionId, revision: number): { timeline?: Timeline; fault?: string } {
  const { result, fault } = useQuery('sessions.timeline', { id }, revision)
  const ongoing = result?.lanes.flatMap((lane) => lane.ongoing ?? []) ?? []
  const now = useNow(ongoing.some(isWork) ? WORKING_TICK_MS : ongoing.length > 0 ? WAITING_TICK_MS : null)
  const timeline = useMemo(() => result && advanced(result, now), [result, now])
  return { timeline, fault }
}

const LANES_IN_PANE = 12

interface TimelineSectionProps {
  timeline: Timeline
  session: Session
  selectedId: AgentId
}

export function TimelineSection({ timeline, session, selectedId }: TimelineSectionProps): ReactNode {
  const [isWide, setIsWide] = useState(false)
  const widen = (): void => setIsWide(true)
  const close = (): void => setIsWide(false)
  const { lanes } = timeline
  const few = lanes.filter(({ agentId }, index) => index < LANES_IN_PANE || agentId === selectedId)
  const title = (
    <>
      {t('Session timeline')} <span className="numeric muted">· {formatDuration(timeline.ms)}</span>
    </>
  )

  return (
    <Section
      title={title}
      action={<ToolbarButton icon={Maximize2} label={t('Widen the timeline')} onClick={widen} />}
    >
      <Chart timeline={timeline} lanes={few} selectedId={selectedId} />
      {lanes.length > few.length && (
        <ToolbarButton onClick={widen}>{t('Show all {{count}}', { count: lanes.length })}</ToolbarButton>
      )}
      {isWide && (
        <Dialog title={t('Timeline of {{name}}', { name: session.title })} onClose={close}>
          <Chart timeline={timeline} lanes={lanes} selectedId={selectedId} isWide onLeave={close} />
          {session.agents > lanes.length && (
            <p className="caption">
              {t('Only the first {{count}} agents have a bar.', { count: lanes.length })}
            </p>
          )}
          {lanes.some(({ isCondensed }) => isCondensed) && (
            <p className="caption">
              {t('Where steps are too many to draw, a bar shows each activity’s share of the time.')}
            </p>
          )}
          {!session.capabilities.live && (
            <p className="caption">
              {t('Claude Code does not record prompts, so its time waiting for you counts as tool time.')}
            </p>
          )}
        </Dialog>
      )}
    </Section>
  )
}

const INDENT_PX = 7

interface ChartProps {
  timeline: Timeline
  lanes: Lane[]
  selectedId: AgentId
  /** With room for a scale and each agent's totals. */
  isWide?: boolean
  onLeave?: () => void
}

function Chart({ lanes, selectedId, ...props }: ChartProps): ReactNode {
  const [pointedAt, setPointedAt] = useState<string | null>(null)
  const { timeline, isWide } = props
  const rowOf = (lane: Lane): ReactNode => (
    <Row
      key={lane.agentId}
      {...props}
      lane={lane}
      isSelected={lane.agentId === selectedId}
      onPoint={setPointedAt}
    />
  )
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
        {isWide ? <RowsInSight lanes={lanes} rowOf={rowOf} /> : <tbody>{lanes.map(rowOf)}</tbody>}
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

const WIDE_ROW_PX = 31

/** Of up to 200 rows, those that the dialog shows. The overscan covers the height of what stands above them. */
function RowsInSight({ lanes, rowOf }: { lanes: Lane[]; rowOf: (lane: Lane) => ReactNode }): ReactNode {
  const [body, setBody] = useState<HTMLElement | null>(null)
  // oxlint-disable-next-line react/incompatible-library -- the build does not use the React Compiler
  const items = useVirtualizer({
    count: lanes.length,
    getScrollElement: () => body?.closest('.dialog') ?? null,
    estimateSize: () => WIDE_ROW_PX,
    overscan: 6,
  }).getVirtualItems()
  const from = items[0]?.index ?? 0
  const until = from + items.length
  const gap = (rows: number): ReactNode =>
    rows > 0 && <tr aria-hidden style={{ height: rows * WIDE_ROW_PX }} />
  return (
    <tbody ref={setBody}>
      {gap(from)}
      {lanes.slice(from, until).map(rowOf)}
      {gap(lanes.length - until)}
    </tbody>
  )
}

interface RowProps extends Omit<ChartProps, 'lanes' | 'selectedId'> {
  lane: Lane
  isSelected: boolean
  onPoint: (label: string | null) => void
}

const Row = memo(function Row({ lane, timeline, isSelected, isWide, onLeave, onPoint }: RowProps): ReactNode {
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
          aria-current={isSelected}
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
            revealEntry({ seq, words: [] })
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
})
