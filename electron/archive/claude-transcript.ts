import { join } from 'node:path'
import type { AgentId, SessionId } from '#shared/ids'
import { textOf, type Entry } from '#shared/transcript'

interface Origin {
  sessionId: SessionId
  cwd: string
  /** Undefined for the lead. */
  agentId: AgentId | undefined
}

/** Writes one agent's entries, in order, as the lines of a Claude Code transcript. */
export class ClaudeTranscript {
  /** Where the file goes below a `projects` folder. */
  readonly path: string
  readonly #origin: Origin
  #lastUuid: string | null = null

  constructor(origin: Origin) {
    const { sessionId, cwd, agentId } = origin
    const file = agentId ? join(sessionId, 'subagents', `agent-${agentId}.jsonl`) : `${sessionId}.jsonl`
    this.path = join(cwd.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200), file)
    this.#origin = origin
  }

  lines(entries: readonly Entry[]): string {
    const { sessionId, cwd, agentId } = this.#origin
    let text = ''
    for (const entry of entries) {
      const body = bodyOf(entry)
      if (!body) continue
      // The same entry gets the same id each time the file is written.
      const uuid = (agentId ?? sessionId).slice(0, 24) + entry.seq.toString(16).padStart(12, '0')
      const timestamp = new Date(entry.at).toISOString()
      const line = {
        parentUuid: this.#lastUuid,
        isSidechain: agentId !== undefined,
        userType: 'external',
        cwd,
        sessionId,
        agentId,
      }
      text += `${JSON.stringify({ ...line, ...body, uuid, timestamp })}\n`
      this.#lastUuid = uuid
    }
    return text
  }
}

function bodyOf(entry: Entry): object | undefined {
  if (entry.kind === 'message') {
    const content = entry.content.every(({ type }) => type === 'text') ? textOf(entry.content) : entry.content
    return {
      type: 'user',
      ...(entry.origin === 'system' && { isMeta: true }),
      message: { role: 'user', content },
    }
  }
  if (entry.kind === 'result') {
    const block = {
      type: 'tool_result',
      tool_use_id: entry.callId,
      content: entry.content,
      is_error: entry.status !== 'ok',
    }
    return { type: 'user', message: { role: 'user', content: [block] } }
  }
  if (entry.kind !== 'reply') return undefined
  const { messageId, tokens } = entry.request ?? {}
  const usage = tokens && {
    input_tokens: tokens.inputTokens,
    output_tokens: tokens.outputTokens,
    cache_read_input_tokens: tokens.cacheReadTokens,
    cache_creation_input_tokens: tokens.cacheWriteTokens,
  }
  const message = { id: messageId, type: 'message', role: 'assistant', model: entry.model ?? '<synthetic>' }
  return {
    type: 'assistant',
    message: { ...message, content: entry.content, stop_reason: entry.stopReason, usage },
  }
}
