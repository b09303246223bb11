import type { Agent, Session } from '#shared/sessions'
import { SPAN_KINDS, type SpanKind, type Lane, type Moment, type Span, type Timeline } from '#shared/insights'
import { countBefore } from '#shared/sorted'
import type { EntryOutline, HeldTime, ItemOutline } from '../store/insights'
import type { Store } from '../store/store'
import { lengthOf, overlap, union, without, type Interval } from './intervals'
import type { Outlines } from './outlines'

const MAX_LANES = 200
const MAX_SPANS = 4000
const MAX_SPANS_PER_LANE = 400
const MAX_DENIALS_PER_LANE = 50
const MAX_BREAKS = 50
/** A longer stretch in which nothing goes on is cut out. */
const BREAK_MS = 60_000

/** A session as it stands, with what only the supervisor's memory holds. */
export interface Present {
  session: Pick<Session, 'id' | 'capabilities'>
  now: number
  members: { agent: Agent; lastSeq: number; hasOpenCalls: boolean; hold: HeldTime | undefined }[]
}

/** What was stored after `present` was taken is left out, so that all is as of one moment. */
export function timelineOf(
  { insights }: Store,
  outlines: Outlines,
  { session, now, members }: Present,
): Timeline {
  const { capabilities } = session
  const hasEnded = ({ end }: Interval): boolean => end <= now
  const items = insights.items(session.id).filter(({ createdAt }) => createdAt <= now)
  const children = Map.groupBy(
    members.map(({ agent }) => agent),
    ({ parentId }) => parentId,
  )
  const histories = members.map(({ agent, lastSeq, hasOpenCalls, hold }): History => {
    const outline = outlines.of(agent).slice(0, lastSeq)
    return {
      agent,
      items,
      outline,
      holds: [...insights.holds(agent.id).filter(hasEnded), ...(hold ? [hold] : [])],
      children: children.get(agent.id) ?? [],
      requests: capabilities.modelRequests ? insights.requestTimes(agent.id).filter(hasEnded) : null,
      isImported: !capabilities.message,
      hasOpenCalls: capabilities.live ? hasOpenCalls : outline.at(-1)?.kind === 'reply',
    }
  })
  return layOut(histories, now)
}

function layOut(histories: History[], now: number): Timeline {
  const all = histories.map((history) => ({ history, ...activitiesOf(history, now) }))
  const work = all.flatMap(({ model, tool }) => [...model, ...tool])
  const axis = new Axis(union([...work, ...all.flatMap(({ api, user }) => [...api, ...user])], BREAK_MS))
  const shown = all.slice(0, MAX_LANES)
  const maxSpans = Math.min(MAX_SPANS_PER_LANE, Math.floor(MAX_SPANS / shown.length))
  return {
    at: now,
    ms: lengthOf(axis.stretches),
    breaks: axis.breaks,
    wallMs: lengthOf(union(work)),
    agentMs: lengthOf(work),
    lanes: shown.map(({ history, ...activities }) => laneOf(history, activities, axis, maxSpans, now)),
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

  /** Only the longest, since a lane cannot show many. */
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
  { agent, outline, items }: History,
  activities: Record<SpanKind, Interval[]>,
  axis: Axis,
  maxSpans: number,
  now: number,
): Lane {
  const steps = outline.filter(({ kind }) => kind === 'message' || kind === 'reply' || kind === 'result')
  // An entry is written at the end of the work that produced it, so a moment links to the next entry.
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
  const isCondensed = spans.length > maxSpans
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
    spans: isCondensed ? [...condensed(spans.slice(0, -1), maxSpans - 1), ...spans.slice(-1)] : spans,
    ongoing: ongoing?.activity ?? null,
  }
}

/** Merges neighbouring spans by activity. The totals stay exact, but the order within a group is lost. */
function condensed(spans: Span[], maxSpans: number): Span[] {
  const size = Math.ceil(spans.length / Math.floor(maxSpans / SPAN_KINDS.length))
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

/** All that is known of when an agent did what. */
interface History {
  agent: Agent
  children: Agent[]
  outline: readonly EntryOutline[]
  holds: HeldTime[]
  /** Null for an imported or outside agent, of which Treeline knows only when each reply came. */
  requests: Interval[] | null
  /** The session's. */
  items: ItemOutline[]
  isImported: boolean
  hasOpenCalls: boolean
}

/**
 * Gives each moment one activity. Where they overlap, being held comes first, then work, then waiting for
 * children.
 */
function activitiesOf(history: History, now: number): Record<SpanKind, Interval[]> {
  const { agent, children, items, holds } = history
  const lifetimeOf = ({ createdAt, endedAt }: Agent): Interval => ({ start: createdAt, end: endedAt ?? now })
  const waitOf = ({ createdAt, resolvedAt }: ItemOutline): Interval => ({
    start: createdAt,
    end: Math.min(resolvedAt ?? now, now),
  })
  const { model, tool } = workOf(history, now)
  const prompts = items.filter((item) => item.agentId === agent.id && blocksAgent(item)).map(waitOf)
  // A limit holds the whole session, but work in progress still finishes.
  const limits = items.filter(({ kind }) => kind === 'budget').map(waitOf)
  const { api = [], user: pauses = [] } = Object.groupBy(holds, ({ activity }) => activity)
  const atLimit = without(overlap(limits, [lifetimeOf(agent)]), [...model, ...tool, ...api])
  const user = union([...prompts, ...pauses, ...atLimit])
  return {
    user,
    api: without(api, user),
    model: without(model, [...user, ...api]),
    tool: without(tool, [...user, ...api, ...model]),
    agents: without(overlap(children.map(lifetimeOf), [lifetimeOf(agent)]), [
      ...user,
      ...api,
      ...model,
      ...tool,
    ]),
  }
}

/** An automatic denial blocks nothing. A denial by the user was a prompt until they refused it. */
function blocksAgent({ kind, status }: ItemOutline): boolean {
  return kind === 'denial' ? status === 'refused' : kind !== 'budget'
}

function workOf(
  { agent, children, outline, requests, isImported, hasOpenCalls }: History,
  now: number,
): Record<'model' | 'tool', Interval[]> {
  const model = [...(requests ?? [])]
  const tool: Interval[] = []
  const delegations = new Set(children.map(({ callId }) => callId))
  let [lastStep, lastReply] = [outline[0]?.at ?? agent.createdAt, Infinity]
  // An outside agent that had finished speaking is woken by a child's end, which leaves no entry.
  const startBefore = (at: number): number =>
    isImported || requests || lastStep !== lastReply
      ? lastStep
      : Math.max(lastStep, ...children.flatMap(({ endedAt }) => (endedAt && endedAt <= at ? endedAt : [])))
  for (const { kind, at, callId, from, durationMs } of outline) {
    // A continued session starts with another's history, which was no work of its own.
    if (!isImported && at < agent.createdAt) continue
    if (kind === 'hook') tool.push({ start: at - (durationMs ?? 0), end: at })
    if (kind === 'result' && !from && !delegations.has(callId)) tool.push({ start: lastReply, end: at })
    if (kind === 'reply' && !requests) model.push({ start: startBefore(at), end: at })
    if (kind === 'reply') lastReply = at
    lastStep = at
  }
  // A stop cuts the last request short, and leaves a notice in place of its reply.
  const [before, last] = outline.slice(-2)
  if (
    !requests &&
    !isImported &&
    agent.state === 'stopped' &&
    before &&
    last?.kind === 'notice' &&
    before.kind !== 'reply'
  )
    model.push({ start: Math.max(before.at, agent.createdAt), end: last.at })
  if (agent.state === 'working') {
    if (hasOpenCalls) tool.push({ start: lastReply, end: now })
    else model.push({ start: startBefore(now), end: now })
  }
  return { model, tool }
}
