import type { Item } from '#shared/inbox'
import { callLabel } from '#shared/tool-calls'
import { callsOf, type Entry, type ToolCall } from '#shared/transcript'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import { describeDenial } from '../agents/reports'

const MAX_NAMED = 60

/** Tells a retry what the attempts before it did, so that it neither repeats nor undoes that. */
export function retryNote(store: Store, original: AgentRecord, denials: readonly Item[]): string {
  const changes = [
    ...new Set(attempts(store, original).flatMap((agent) => changesIn(store.transcripts.after(agent.id, 0)))),
  ]
  const omitted = changes.length - MAX_NAMED
  return [
    'The user is retrying this task in the foreground, where they can be asked for permission.',
    ...(denials.length > 0
      ? ['The earlier attempt was denied these calls:', ...denials.slice(-MAX_NAMED).map(describeDenial)]
      : []),
    changes.length > 0
      ? '\nIt had already done the following. Check the current state and build on it, without repeating it:'
      : '\nIt changed nothing.',
    ...(omitted > 0 ? [`- ${omitted} earlier steps, then:`] : []),
    ...changes.slice(-MAX_NAMED),
  ].join('\n')
}

function attempts(store: Store, agent: AgentRecord): AgentRecord[] {
  const earlier = agent.retryOf ? attempts(store, store.agents.get(agent.retryOf)) : []
  return [...earlier, ...store.agents.subtree(agent.id)]
}

function changesIn(entries: readonly Entry[]): string[] {
  const calls = new Map<string, ToolCall>()
  return entries.flatMap((entry) => {
    if (entry.kind === 'reply') for (const call of callsOf(entry)) calls.set(call.id, call)
    const call = entry.kind === 'result' && entry.status !== 'denied' ? calls.get(entry.callId) : undefined
    if (entry.kind !== 'result' || !call) return []
    if (entry.diff !== undefined) return [`- ${callLabel(call)}`]
    const mayHaveChanged = call.name === 'Bash' || call.name.startsWith('mcp__')
    return mayHaveChanged
      ? [`- Ran ${callLabel(call)}${entry.status === 'ok' ? '' : ` (${entry.status})`}`]
      : []
  })
}
