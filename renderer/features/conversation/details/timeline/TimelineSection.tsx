import { Maximize2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import type { Timeline } from '#shared/timeline'
import { t } from '../../../../ui/language'
import { Button } from '../../../../ui/Button'
import { Dialog } from '../../../../ui/Dialog'
import { formatDuration } from '../../../../ui/format'
import { Section } from '../Facts'
import { Chart } from './Chart'

const LANES_IN_PANE = 12

interface Props {
  timeline: Timeline
  session: Session
  selectedId: AgentId
}

export function TimelineSection({ timeline, session, selectedId }: Props): ReactNode {
  const [isWide, setIsWide] = useState(false)
  const widen = (): void => {
    setIsWide(true)
  }
  const close = (): void => {
    setIsWide(false)
  }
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
      action={
        <Button variant="quiet" small icon={Maximize2} label={t('Widen the timeline')} onClick={widen} />
      }
    >
      <Chart timeline={timeline} lanes={few} selectedId={selectedId} />
      {lanes.length > few.length && (
        <Button variant="quiet" small onClick={widen}>
          {t('Show all {{count}}', { count: lanes.length })}
        </Button>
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
          {session.imported && (
            <p className="caption">
              {t('Claude Code does not record prompts, so its time waiting for you counts as tool time.')}
            </p>
          )}
        </Dialog>
      )}
    </Section>
  )
}
