import { randomUUID } from 'node:crypto'

// Lines as Claude Code writes them, for tests and the benchmark.

export type ClaudeLine = Record<string, unknown>

export function user(content: unknown, more: ClaudeLine = {}): ClaudeLine {
  return { type: 'user', message: { role: 'user', content }, ...more }
}

interface ReplyOptions {
  id?: string
  output?: number
  stop?: string | null
}

/** One line of a reply. It counts 100 tokens in and, unless told otherwise, 10 out. */
export function reply(block: string | object, options: ReplyOptions = {}, more: ClaudeLine = {}): ClaudeLine {
  const isText = typeof block === 'string'
  const { id = `msg_${randomUUID()}`, output = 10, stop = isText ? 'end_turn' : 'tool_use' } = options
  const content = [isText ? { type: 'text', text: block } : block]
  const usage = { input_tokens: 100, output_tokens: output }
  const message = { id, role: 'assistant', model: 'claude-sonnet-5-6', content, stop_reason: stop, usage }
  return { type: 'assistant', message, ...more }
}

export function toolUse(id: string, name: string, input: object): object {
  return { type: 'tool_use', id, name, input }
}

export function toolResult(id: string, content: unknown, more: ClaudeLine = {}): ClaudeLine {
  return user([{ type: 'tool_result', tool_use_id: id, content }], more)
}

export function toolError(id: string, content: string, more: ClaudeLine = {}): ClaudeLine {
  return user([{ type: 'tool_result', tool_use_id: id, content, is_error: true }], more)
}

/** A file's text. Each line gets an id, a parent, a time a second after the last, and `common`. */
export function jsonl(lines: ClaudeLine[], common: ClaudeLine = {}, start = Date.UTC(2026, 0, 1)): string {
  let parentUuid: unknown = null
  return lines
    .map((line, index) => {
      const timestamp = new Date(start + index * 1000).toISOString()
      const whole = { parentUuid, uuid: randomUUID(), timestamp, cwd: '/code/shop', ...common, ...line }
      parentUuid = whole.uuid
      return `${JSON.stringify(whole)}\n`
    })
    .join('')
}
