import type { SessionId } from '#shared/ids'
import { SPAN_KINDS, type SpanKind, type Lane, type Moment, type Span, type Timeline } from '#shared/timeline'
import type { Mark } from '../store/insights'
import type { Views } from '../agents/views'
import type { Store } from '../store/store'
import { activitiesOf, type History } from './activities'
import type { Holds } from './holds'
import { countBefore, lengthOf, overlap, union, type Interval } from './intervals'
import type { Marks } from './marks'

const MAX_LANES = 200
const MAX_SPANS = 4000
const MAX_SPANS_PER_LANE = 400
const MAX_DENIALS_PER_LANE = 50
const MAX_BREAKS = 50
/** A longer stretch in which nothing goes on is cut out. */
const BREAK_MS = 60_000

interface Dependencies {
  store: Store
  views: Views
  marks: Marks
  holds: Holds
}

export class Timelines {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async of(id: SessionId): Promise<Timeline> {
    const { store, views, marks, holds } = this.#deps
    const outlines = new Map<string, readonly Mark[]>()
    // The second pass only catches up, so that all that follows is read at one moment.
    for (let pass = 0; pass < 2; pass++) {
      for (const agent of store.agents.inSession(id)) outlines.set(agent.id, await marks.load(agent))
    }
    // A millisecond ahead, so that what has only just begun has a length.
    const now = Date.now() + 1
    const { session, agents } = views.session(id)
    const items = store.insights.items(id)
    const children = Map.groupBy(agents, ({ parentId }) => parentId)
    const histories = agents.map((agent): History => {
      const own = outlines.get(agent.id) ?? []
      return {
        agent,
        items,
        marks: own,
        holds: holds.of(agent.id, now),
        children: children.get(agent.id) ?? [],
        requests: session.capabilities.modelRequests ? store.insights.requestTimes(agent.id) : null,
        hasOpenCalls: !session.capabilities.live
          ? own.at(-1)?.kind === 'reply'
          : store.transcripts.openCalls(agent.id).length > 0,
      }
    })
    return layOut(histories, now)
  }
}

function layOut(histories: History[], now: number): Timeline {
  const all = histories.map((history) => ({ history, ...activitiesOf(history, now) }))
  const work = all.flatMap(({ model, tool }) => [...model, ...tool])
  const axis = new Axis(union([...work, ...all.flatMap(({ api, user }) => [...api, ...user])], BREAK_MS))
  const shown = all.slice(0, MAX_LANES)
  const room = Math.min(MAX_SPANS_PER_LANE, Math.floor(MAX_SPANS / shown.length))
  return {
    at: now,
    ms: lengthOf(axis.stretches),
    breaks: axis.breaks,
    wallMs: lengthOf(union(work)),
    agentMs: lengthOf(work),
    lanes: shown.map(({ history, ...activities }) => laneOf(history, activities, axis, room, now)),
  }
}

/** Time with its breaks cut out. */
class Axis {
  readonly stretches: (Interval & { offset: number })[]

  constructor(stretches: Interval[]) {
    let offset = 0
    this.stretches = stretches.map((stretch) => {
      const placed = { ...stretch, offset }
      offset += stretch.end - stretch.start
      return placed
    })
  }

  /** The longest, as many as a lane has room for. */
  get breaks(): Timeline['breaks'] {
    return this.stretches
      .slice(1)
      .map(({ start, offset }, index) => ({ offset, ms: start - (this.stretches[index]?.end ?? start) }))
      .sort((a, b) => b.ms - a.ms)
      .slice(0, MAX_BREAKS)
  }

  offsetOf(time: number): number {
    const stretch = this.stretches[countBefore(this.stretches, ({ start }) => start > time) - 1]
    return stretch ? stretch.offset + Math.min(time, stretch.end) - stretch.start : 0
  }
}

function laneOf(
  { agent, marks, items }: History,
  activities: Record<SpanKind, Interval[]>,
  axis: Axis,
  room: number,
  now: number,
): Lane {
  const steps = marks.filter(({ kind }) => kind === 'message' || kind === 'reply' || kind === 'result')
  // What a stretch of time led to is written at its end.
  const momentOf = (at: number): Moment => ({
    at,
    offset: axis.offsetOf(at),
    seq: (steps[countBefore(steps, (step) => step.at > at)] ?? steps.at(-1))?.seq ?? 1,
  })
  const spans = SPAN_KINDS.flatMap((activity) =>
    overlap(activities[activity], axis.stretches).map(({ start, end }) => ({
      ...momentOf(start),
      activity,
      ms: end - start,
    })),
  ).sort((a, b) => a.at - b.at)
  const totals = { model: 0, tool: 0, api: 0, user: 0, agents: 0 }
  for (const { activity, ms } of spans) totals[activity] += ms
  const last = spans.at(-1)
  const ongoing = last && last.at + last.ms >= now ? last : undefined
  const isCondensed = spans.length > room
  const denials = items
    .filter(({ kind, agentId }) => kind === 'denial' && agentId === agent.id)
    .slice(-MAX_DENIALS_PER_LANE)
    .map(({ tool, callId, createdAt, resolvedAt, status }) => {
      const moment = momentOf(status === 'refused' ? (resolvedAt ?? createdAt) : createdAt)
      return { ...moment, tool, seq: steps.find((step) => step.callId === callId)?.seq ?? moment.seq }
    })
  return {
    agentId: agent.id,
    totals,
    denials,
    isCondensed,
    spans: isCondensed ? [...condensed(spans.slice(0, -1), room - 1), ...spans.slice(-1)] : spans,
    ongoing: ongoing?.activity ?? null,
  }
}

/** Groups neighbouring spans, and gives each activity its share of a group. The shares stay true, the order not. */
function condensed(spans: Span[], room: number): Span[] {
  const size = Math.ceil(spans.length / Math.floor(room / SPAN_KINDS.length))
  return [...Map.groupBy(spans, (_, index) => Math.floor(index / size)).values()].flatMap((group) => {
    let offset = group[0]?.offset ?? 0
    return [...Map.groupBy(group, ({ activity }) => activity).values()].map((alike) => {
      const longest = alike.reduce((a, b) => (b.ms > a.ms ? b : a))
      const share = { ...longest, offset, ms: alike.reduce((sum, { ms }) => sum + ms, 0) }
      offset += share.ms
      return share
    })
  })
}
