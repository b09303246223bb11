import { randomUUID } from 'node:crypto'
import type { Call } from '#shared/tool-calls'
import type { ReplyEntry, ToolCall } from '#shared/transcript'

export function withCallId({ name, input }: Call): ToolCall {
  return { type: 'tool_use', id: `toolu_${randomUUID().replaceAll('-', '')}`, name, input }
}

/** Calls that Treeline makes in the model's place, at the user's word. They then take the usual path. */
export function ownCall(...calls: Call[]): ReplyEntry {
  return { kind: 'reply', content: calls.map(withCallId), model: null, stopReason: 'tool_use' }
}
