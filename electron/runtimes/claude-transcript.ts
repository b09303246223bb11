import { join } from 'node:path'
import type { AgentId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { word } from '#shared/language/coded'
import { describeRewind } from '#shared/rewind'
import { textOf, type Entry, type MessageEntry, type ReplyEntry, type ResultEntry } from '#shared/transcript'
import { allTokens } from '#shared/usage'
import { apiCountsOf } from '#shared/billing'

interface Origin {
  sessionId: SessionId
  cwd: string
  /** The folder that names the project, if that is not `cwd`. */
  project?: string
  /** Undefined for the lead. */
  agentId: AgentId | undefined
  /** The agent's denials, for their causes. */
  denials?: readonly Item[]
  /** The file will also list the requests, which an import is to count in place of the replies. */
  isItemized?: boolean
}

/**
 * Writes one agent's entries, in order, as the lines of a Claude Code transcript. What that format has no place
 * for goes in a line's `treeline` field.
 */
export class ClaudeTranscript {
  /** Where the file goes below a `projects` folder. */
  readonly path: string
  readonly #origin: Origin
  #lastUuid: string | null = null
  /** `#lastUuid` as it was after each entry. */
  readonly #uuids: (string | null)[] = []

  constructor(origin: Origin) {
    const { sessionId, cwd, project = cwd, agentId } = origin
    const file = agentId ? join(sessionId, 'subagents', `agent-${agentId}.jsonl`) : `${sessionId}.jsonl`
    this.path = join(project.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200), file)
    this.#origin = origin
  }

  lines(entries: readonly Entry[]): string {
    const { sessionId, cwd, agentId, isItemized } = this.#origin
    const common = {
      isSidechain: agentId !== undefined,
      userType: 'external',
      cwd,
      sessionId,
      agentId,
      isItemized,
    }
    let text = ''
    for (const entry of entries) {
      if ('skips' in entry && entry.skips) this.#lastUuid = this.#uuids.at(-entry.skips - 1) ?? null
      for (const [part, body] of this.#bodiesOf(entry).entries()) {
        // The same entry gets the same ids each time the file is written.
        const uuid = `${(agentId ?? sessionId).slice(0, 24)}${part}${entry.seq.toString(16).padStart(11, '0')}`
        const timestamp = new Date(entry.at).toISOString()
        text += `${JSON.stringify({ parentUuid: this.#lastUuid, ...common, ...body, uuid, timestamp })}\n`
        this.#lastUuid = uuid
      }
      if (entry.kind === 'rewind' && entry.through !== undefined)
        this.#lastUuid = this.#uuids[entry.through - 1] ?? null
      this.#uuids.push(this.#lastUuid)
    }
    return text
  }

  #bodiesOf(entry: Entry): object[] {
    switch (entry.kind) {
      case 'message':
        return [messageLine(entry)]
      case 'reply':
        return [replyLine(entry)]
      case 'result':
        return [resultLine(entry, this.#origin.denials ?? [])]
      case 'notice':
        return [{ type: 'system', subtype: 'informational', level: entry.level, content: entry.text }]
      case 'rewind':
        return [
          { type: 'system', subtype: 'informational', level: 'info', content: word(describeRewind(entry)) },
        ]
      case 'compaction':
        return [
          {
            type: 'system',
            subtype: 'compact_boundary',
            parentUuid: null,
            logicalParentUuid: this.#lastUuid,
            compactMetadata: { trigger: entry.trigger, preTokens: entry.tokensBefore },
          },
          { type: 'user', isCompactSummary: true, message: { role: 'user', content: entry.summary } },
        ]
      default:
        return []
    }
  }
}

function messageLine({ origin, display, content, attachments }: MessageEntry): object {
  return {
    type: 'user',
    ...(origin === 'system' && { isMeta: true }),
    message: {
      role: 'user',
      content: !attachments && content.every(({ type }) => type === 'text') ? textOf(content) : content,
    },
    treeline: { origin, display, attachments },
  }
}

function resultLine({ callId, content, status, diff }: ResultEntry, denials: readonly Item[]): object {
  const item = status === 'denied' ? denials.find((denial) => denial.callId === callId) : undefined
  const denial = item && { cause: item.cause, reason: item.reason, status: item.status }
  return {
    type: 'user',
    message: {
      role: 'user',
      content: [{ type: 'tool_result', tool_use_id: callId, content, is_error: status !== 'ok' }],
    },
    // An ordinary failure is marked too, or an import could mistake its text for a denial.
    permissionDecision: { decision: status === 'denied' ? 'reject' : 'accept' },
    treeline: { diff, denial, interrupted: status === 'interrupted' || undefined },
  }
}

function replyLine({ request, model, content, stopReason }: ReplyEntry): object {
  const { messageId, tokens } = request ?? {}
  const usage = tokens && allTokens(tokens) > 0 ? apiCountsOf(tokens) : undefined
  const message = { id: messageId, type: 'message', role: 'assistant', model: model ?? '<synthetic>' }
  return { type: 'assistant', message: { ...message, content, stop_reason: stopReason, usage } }
}
