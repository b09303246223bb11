import { randomUUID } from 'node:crypto'
import type { Call } from '#shared/tool-calls'
import type { ReplyEntry } from '#shared/transcript'

/** A call that Treeline makes in the model's place, at the user's word. It then takes the usual path. */
export function ownCall({ name, input }: Call): ReplyEntry {
  const id = `toolu_${randomUUID().replaceAll('-', '')}`
  return {
    kind: 'reply',
    content: [{ type: 'tool_use', id, name, input }],
    model: null,
    stopReason: 'tool_use',
  }
}
