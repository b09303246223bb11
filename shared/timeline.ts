import type { AgentId } from './ids'

/** What an agent's time goes to. `api` is waiting to send a request, and `agents` waiting for those below it. */
export const SPAN_KINDS = ['model', 'tool', 'api', 'user', 'agents'] as const
export type SpanKind = (typeof SPAN_KINDS)[number]

export interface Moment {
  /** Milliseconds along the timeline, which leaves out the breaks. */
  offset: number
  /** Milliseconds since the epoch. */
  at: number
  /** The entry of the agent's transcript that shows it. */
  seq: number
}

export interface Span extends Moment {
  activity: SpanKind
  ms: number
}

export interface Lane {
  agentId: AgentId
  spans: Span[]
  /** There were too many spans to list, so each stands for an activity's share of a stretch of time. */
  isCondensed: boolean
  denials: (Moment & { tool: string })[]
  /** Exact, whether or not it is condensed. */
  totals: Record<SpanKind, number>
  /** What it was doing at `Timeline.at`, and goes on doing until the session next changes. */
  ongoing: SpanKind | null
}

export interface Timeline {
  /** When it was worked out. */
  at: number
  ms: number
  /** Parents first. A session may have more agents than lanes. */
  lanes: Lane[]
  /** Long stretches in which nothing went on, which take no room. */
  breaks: { offset: number; ms: number }[]
  /** The time in which any agent was on the model or a tool. */
  wallMs: number
  /** Every agent's model and tool time, added up. */
  agentMs: number
}

export function isWork(activity: SpanKind | null): boolean {
  return activity === 'model' || activity === 'tool'
}

/** Extrapolates the timeline to a later time, so that a client need not ask again while nothing changes. */
export function advanced(timeline: Timeline, now: number): Timeline {
  const elapsed = now - timeline.at
  if (elapsed <= 0 || timeline.lanes.every(({ ongoing }) => !ongoing)) return timeline
  const working = timeline.lanes.filter(({ ongoing }) => isWork(ongoing)).length
  return {
    ...timeline,
    at: now,
    ms: timeline.ms + elapsed,
    wallMs: timeline.wallMs + (working > 0 ? elapsed : 0),
    agentMs: timeline.agentMs + working * elapsed,
    lanes: timeline.lanes.map((lane) => {
      const { ongoing, spans, totals } = lane
      const last = spans.at(-1)
      if (!ongoing || !last) return lane
      return {
        ...lane,
        spans: spans.with(-1, { ...last, ms: last.ms + elapsed }),
        totals: { ...totals, [ongoing]: totals[ongoing] + elapsed },
      }
    }),
  }
}
