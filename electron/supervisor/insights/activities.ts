import type { Agent } from '#shared/sessions'
import type { SpanKind } from '#shared/timeline'
import type { HeldTime, ItemMark, Mark } from '../store/insights'
import { overlap, union, without, type Interval } from './intervals'

/** All that is known of when an agent did what. */
export interface History {
  agent: Agent
  children: Agent[]
  marks: readonly Mark[]
  holds: HeldTime[]
  /** Null for an imported agent, whose files say only when each reply was written. */
  requests: Interval[] | null
  /** The session's. */
  items: ItemMark[]
  hasOpenCalls: boolean
}

/** An agent does one thing at a time here. Where several overlap, being held outranks work, and work a child. */
export function activitiesOf(history: History, now: number): Record<SpanKind, Interval[]> {
  const { agent, children, items, holds } = history
  const lifeOf = ({ createdAt, endedAt }: Agent): Interval => ({ start: createdAt, end: endedAt ?? now })
  const waitOf = ({ createdAt, resolvedAt }: ItemMark): Interval => ({
    start: createdAt,
    end: resolvedAt ?? now,
  })
  const { model, tool } = workOf(history, now)
  const prompts = items.filter((item) => item.agentId === agent.id && holdsAgent(item)).map(waitOf)
  // A limit holds the whole session, though what is under way finishes.
  const limits = items.filter(({ kind }) => kind === 'budget').map(waitOf)
  const { api = [], user: pauses = [] } = Object.groupBy(holds, ({ activity }) => activity)
  const atLimit = without(overlap(limits, [lifeOf(agent)]), [...model, ...tool, ...api])
  const user = union([...prompts, ...pauses, ...atLimit])
  return {
    user,
    api: without(api, user),
    model: without(model, [...user, ...api]),
    tool: without(tool, [...user, ...api, ...model]),
    agents: without(overlap(children.map(lifeOf), [lifeOf(agent)]), [...user, ...api, ...model, ...tool]),
  }
}

/** An automatic denial asks nobody. One that the user refused was a prompt until then. */
function holdsAgent({ kind, status }: ItemMark): boolean {
  return kind === 'denial' ? status === 'refused' : kind !== 'budget'
}

function workOf(
  { agent, children, marks, requests, hasOpenCalls }: History,
  now: number,
): Record<'model' | 'tool', Interval[]> {
  const model = [...(requests ?? [])]
  const tool: Interval[] = []
  const delegations = new Set(children.map(({ callId }) => callId))
  let [lastStep, lastReply] = [marks[0]?.at ?? agent.createdAt, Infinity]
  for (const { kind, at, callId, from, durationMs } of marks) {
    // A continued session starts with another's history, which was no work of its own.
    if (requests && at < agent.createdAt) continue
    if (kind === 'hook') tool.push({ start: at - (durationMs ?? 0), end: at })
    if (kind === 'result' && !from && !delegations.has(callId)) tool.push({ start: lastReply, end: at })
    if (kind === 'reply' && !requests) model.push({ start: lastStep, end: at })
    if (kind === 'reply') lastReply = at
    lastStep = at
  }
  if (agent.state === 'working') {
    if (hasOpenCalls) tool.push({ start: lastReply, end: now })
    else model.push({ start: lastStep, end: now })
  }
  return { model, tool }
}
