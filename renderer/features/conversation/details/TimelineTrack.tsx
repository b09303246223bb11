import { Ban } from 'lucide-react'
import { useMemo, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react'
import { SPAN_KINDS, type Lane, type Moment, type Span, type SpanKind, type Timeline } from '#shared/insights'
import { formatDuration, percentOf } from '../../../ui/format'
import { language, t } from '../../../ui/language'

export const ACTIVITY_NAMES: Record<SpanKind, string> = {
  model: t('Model'),
  tool: t('Tools'),
  api: t('Waiting for the API'),
  user: t('Waiting for you'),
  agents: t('Waiting for agents'),
}

const clock = new Intl.DateTimeFormat(language, { timeStyle: 'medium' })

function spanLabel({ activity, ms, at }: Span): string {
  return `${ACTIVITY_NAMES[activity]} · ${formatDuration(ms)} · ${clock.format(at)}`
}

interface Props {
  name: string
  lane: Lane
  timeline: Timeline
  /** Gets the label of the span under the pointer or the keyboard cursor. */
  onPoint: (label: string | null) => void
  onGo: (moment: Moment) => void
}

/** One agent's bar. It is one element for each activity, clipped to its spans, however many there are. */
export function Track({
  name,
  lane: { spans, denials },
  timeline: { ms, breaks },
  onPoint,
  onGo,
}: Props): ReactNode {
  const [cursor, setCursor] = useState(0)
  const index = Math.min(cursor, spans.length - 1)
  const current = spans[index]
  const bars = useMemo(() => barsOf(spans, ms), [spans, ms])

  const point = (wanted: number): void => {
    const span = spans[wanted]
    if (!span) return
    setCursor(wanted)
    onPoint(`${name} · ${spanLabel(span)}`)
  }

  const nearest = ({ clientX, currentTarget }: MouseEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect()
    const offset = ((clientX - left) / width) * ms
    const distances = spans.map((span) => Math.max(span.offset - offset, offset - span.offset - span.ms))
    return distances.indexOf(Math.min(...distances))
  }
  const handleKey = (event: KeyboardEvent): void => {
    const wanted = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: spans.length - 1 }[event.key]
    if (wanted !== undefined) point(wanted)
    else if (current && (event.key === 'Enter' || event.key === ' ')) onGo(current)
    else return
    event.preventDefault()
  }

  return (
    <div className="timeline-track">
      {current && (
        <div
          role="slider"
          tabIndex={0}
          aria-label={t('Moments of {{name}}. Enter opens one in the transcript.', { name })}
          aria-valuemin={1}
          aria-valuemax={spans.length}
          aria-valuenow={index + 1}
          aria-valuetext={spanLabel(current)}
          onKeyDown={handleKey}
          onFocus={() => point(index)}
          onBlur={() => onPoint(null)}
          onPointerMove={(event) => point(nearest(event))}
          onPointerLeave={() => onPoint(null)}
          onClick={(event) => onGo(spans[nearest(event)] ?? current)}
        >
          {bars}
          <span
            className="timeline-cursor"
            style={{ left: percentOf(current.offset, ms), width: percentOf(current.ms, ms) }}
          />
        </div>
      )}
      {breaks.map((pause) => (
        <span
          key={pause.offset}
          className="timeline-break"
          title={t('{{duration}} idle, left out', { duration: formatDuration(pause.ms) })}
          style={{ left: percentOf(pause.offset, ms) }}
        />
      ))}
      {denials.map((denial, key) => {
        const label = t('{{name}} was denied {{tool}}', { name, tool: denial.tool })
        return (
          <button
            key={key}
            type="button"
            className="timeline-denial"
            aria-label={label}
            title={label}
            style={{ left: percentOf(denial.offset, ms) }}
            onClick={() => onGo(denial)}
          >
            <Ban size={11} strokeWidth={2.75} />
          </button>
        )
      })}
    </div>
  )
}

function barsOf(spans: Span[], ms: number): ReactNode {
  return SPAN_KINDS.map((activity) => {
    const own = spans.filter((span) => span.activity === activity)
    return (
      own.length > 0 && (
        <span key={activity} data-activity={activity} style={{ clipPath: outline(own, ms) }} />
      )
    )
  })
}

/** About a pixel. Saying so with `max()` would make thousands of corners several times slower to style. */
const LEAST_PERCENT = 0.3

/** A clip path with one rectangle for each span, or for each run of spans that touch. */
function outline(spans: Span[], ms: number): string {
  const percent = (amount: number): number => Math.round((10_000 * amount) / ms) / 100
  const teeth: { left: number; right: number }[] = []
  for (const span of spans) {
    const left = percent(span.offset)
    const right = Math.max(left + LEAST_PERCENT, percent(span.offset + span.ms))
    const last = teeth.at(-1)
    if (last && left <= last.right) last.right = Math.max(last.right, right)
    else teeth.push({ left, right })
  }
  return `polygon(${teeth.map(({ left, right }) => `${left}% 100%,${left}% 0,${right}% 0,${right}% 100%`).join()})`
}
