import type { AgentId } from '#shared/ids'
import { callLabel } from '#shared/tool-calls'
import { callsOf, textOf, type ResultEntry, type ToolCall } from '#shared/transcript'
import type { Store } from '../store/store'

/** What a retry needs from one agent's transcript, as far as the entry `seq`. */
export interface Attempt {
  seq: number
  tasks: { at: number; text: string }[]
  /** A line for each call that changed something, or may have. */
  changes: Set<string>
  openCalls: Map<string, ToolCall>
}

export type Attempts = Map<AgentId, Attempt>

/**
 * The agent, the ones that it retries and all below them, oldest first. Given an `earlier` reading, which a long
 * session makes in a thread, it reads only what has come since.
 */
export function readAttempts(store: Store, id: AgentId, earlier?: Attempts): Attempts {
  const { retryOf } = store.agents.get(id)
  const attempts: Attempts = retryOf ? readAttempts(store, retryOf, earlier) : new Map<AgentId, Attempt>()
  for (const agent of store.agents.subtree(id))
    attempts.set(agent.id, readOn(store, agent.id, earlier?.get(agent.id)))
  return attempts
}

function readOn(
  store: Store,
  id: AgentId,
  attempt: Attempt = { seq: 0, tasks: [], changes: new Set(), openCalls: new Map() },
): Attempt {
  const { tasks, changes, openCalls } = attempt
  for (const entry of store.transcripts.after(id, attempt.seq)) {
    attempt.seq = entry.seq
    if (entry.kind === 'message' && entry.origin === 'task')
      tasks.push({ at: entry.at, text: entry.display ?? textOf(entry.content) })
    if (entry.kind === 'reply') for (const call of callsOf(entry)) openCalls.set(call.id, call)
    if (entry.kind !== 'result') continue
    const call = openCalls.get(entry.callId)
    const change = call && changeBy(call, entry)
    if (change) changes.add(change)
    openCalls.delete(entry.callId)
  }
  return attempt
}

function changeBy(call: ToolCall, { status, diff }: ResultEntry): string | undefined {
  if (status === 'denied') return undefined
  if (diff !== undefined) return `- ${callLabel(call)}`
  const mayHaveChanged = call.name === 'Bash' || call.name.startsWith('mcp__')
  return mayHaveChanged ? `- Ran ${callLabel(call)}${status === 'ok' ? '' : ` (${status})`}` : undefined
}
