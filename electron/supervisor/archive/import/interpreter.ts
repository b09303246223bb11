import { stripVTControlCharacters } from 'node:util'
import { billedParts, tokensOf } from '#shared/billing'
import { coded, verbatim, word, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import {
  callsOf,
  notice,
  textOf,
  withCode,
  type CompactionEntry,
  type Content,
  type EntryBody,
  type ReplyEntry,
  type ToolCall,
} from '#shared/transcript'
import { allTokens, NO_USAGE } from '#shared/usage'
import type { ImportedDenial } from '../../store/imports'
import type { Source } from './discover'
import { AgentTree, type SourceAgent } from './agent-tree'
import type { Line, LineOf, ToolResult } from './format'
import { RequestCounter, type Message } from './request-counter'
import { interpretMessage, denialOf, INTERRUPTED, resultEntry } from './user-lines'
import { isSpawn } from './spawns'

/** Where a title can come from, best first. */
const TITLE_SOURCES = ['custom', 'generated', 'summary', 'prompt', 'command'] as const
const SYNTHETIC = '<synthetic>'

/** Which agent a line belongs to, and when it was written. */
interface LineContext {
  member: SourceAgent
  at: number
  /** Stands in for the id of a message that has none. */
  label: string
  /** The line's `digestOf`. */
  digest: number
}

interface Interpreted {
  entries: EntryBody[]
  denials?: ImportedDenial[]
}

const NOTHING: Interpreted = { entries: [] }

/** Turns a session's lines into entries, and keeps what they say of the session as a whole. It does no I/O. */
export class Interpreter {
  readonly tree: AgentTree
  readonly counter = new RequestCounter()
  readonly titles = new Titles()
  /** When each call that has no result yet was let through. A background subagent's calls do not say. */
  readonly started = new Map<string, number>()
  forkedFrom: string | null = null
  readonly #sourceId: string
  /** By agent and the id in the files. Each has its id in Treeline, which is unique within its agent. */
  readonly #openCalls = new Map<string, { message: Message; calls: ToolCall[] }>()
  readonly #callCounts = new Map<string, number>()
  /** A fork repeats the call that started it. These, by agent and call, are left out with their results. */
  readonly #repeatedCalls = new Set<string>()
  readonly #boundaries = new Map<SourceAgent, Omit<CompactionEntry, 'kind' | 'summary'>>()
  #summaryModel = ''

  constructor({ id, identity }: Source) {
    this.#sourceId = id
    this.tree = new AgentTree(identity)
  }

  interpret(line: Line, context: LineContext): Interpreted {
    switch (line.type) {
      case 'user':
        return this.#user(line, context)
      case 'assistant':
        return { entries: this.#assistant(line, context) }
      case 'system':
        return { entries: this.#system(line, context) }
      case 'attachment':
        return line.attachment?.type === 'queued_command'
          ? { entries: this.#message(line.attachment.prompt, {}, context) }
          : NOTHING
      default:
        this.#metadataLine(line, context)
        return NOTHING
    }
  }

  /** Charges the lead for a warm-up or a summariser, which is not shown as an agent. */
  countOnly(line: Line, context: LineContext): void {
    const { id: agentId } = this.tree.lead
    if (line.type === 'user') this.counter.interrupt(context.member.id, 'message', context.digest)
    if (line.type === 'assistant') this.#count(line, context)
    if (line.type !== 'attachment' || line.attachment?.type !== 'model_call') return
    const { sent, came } = line.attachment
    this.#summaryModel = sent?.model ?? this.#summaryModel
    if (!came) return
    const { label, at } = context
    const parts = billedParts(came.usage, this.#summaryModel)
    const key = `${label} ${at}`
    this.counter.add({ key, agentId, parts, startedAt: at, endedAt: at, share: 'compactionUsage' })
  }

  #metadataLine(line: Line, { member, at }: LineContext): void {
    const { spawns, lead } = this.tree
    if (line.type === 'progress') spawns.link(line.parentToolUseID, line.data?.agentId)
    if (line.type === 'call-started' && line.toolUseId) this.started.set(line.toolUseId, at)
    if (line.type === 'queue-operation') spawns.notified(line.content ?? '', at)
    if (line.type === 'treeline-agent') Object.assign(member, { exported: line, hasEntries: true })
    if (line.type === 'treeline-request' && line.request) {
      this.counter.add({ ...line.request, agentId: member.id, madeIn: line.request.key.split(':')[0] })
    }
    if (member !== lead) return
    if (line.type === 'worktree-state')
      member.worktree = line.worktreeSession?.worktreePath ?? member.worktree
    if (line.type === 'ai-title') this.titles.offer('generated', line.aiTitle)
    if (line.type === 'custom-title') this.titles.offer('custom', line.customTitle)
  }

  #user(line: LineOf<'user'>, context: LineContext): Interpreted {
    const { member, at } = context
    const results: ToolResult[] = []
    const content: Content[] = []
    for (const block of line.message.content) {
      if (block.type !== 'tool_result') content.push(block)
      else if (!this.#repeatedCalls.delete(member.id + block.tool_use_id)) results.push(block)
    }
    this.counter.interrupt(
      member.id,
      results.length > 0 || line.isMeta ? 'results' : 'message',
      context.digest,
    )
    const denials: ImportedDenial[] = []
    const entries = results.map((result): EntryBody => {
      this.started.delete(result.tool_use_id)
      const call = this.#closeCall(member, result.tool_use_id)
      const { id: callId = result.tool_use_id, name: tool = 'unknown', input = {} } = call ?? {}
      this.tree.spawns.answered(member.key, callId, result, line, at)
      member.turn = 'open'
      const denial = denialOf(result, line)
      if (denial) denials.push({ ...denial, agentId: member.id, callId, tool, input, createdAt: at })
      return { ...resultEntry(result, line, denial !== undefined), callId }
    })
    return { entries: [...entries, ...this.#message(content, line, context)], denials }
  }

  #message(content: Content[], line: Partial<LineOf<'user'>>, { member, at }: LineContext): EntryBody[] {
    if (content.length === 0) return []
    const whole = textOf(content)
    if (line.isCompactSummary) {
      const boundary = this.#boundaries.get(member) ?? { trigger: 'auto', tokensBefore: 0 }
      return [{ kind: 'compaction', ...boundary, summary: whole }]
    }
    if (whole.startsWith(INTERRUPTED)) return [this.#end(member, 'stopped', coded('stop.interrupted'))]
    const { spawns, lead } = this.tree
    const { entry, text, role } = interpretMessage(content, {
      isMeta: line.isMeta,
      isLead: member === lead,
      agentOf: (key) => (spawns.of(key) ? this.tree.member(key).id : undefined),
    })
    if (role === 'report') spawns.notified(whole, at)
    if (role === 'prompt' || role === 'report') member.turn = 'open'
    if (role === 'prompt') member.task ??= text
    if (member === lead && (role === 'prompt' || role === 'command')) this.titles.offer(role, text)
    const { origin = entry.origin, display = entry.display, attachments } = line.treeline ?? {}
    return [{ ...entry, origin, display, attachments }]
  }

  #assistant(line: LineOf<'assistant'>, context: LineContext): EntryBody[] {
    const { member } = context
    const { model = 'unknown', content, stop_reason: stopReason = null, usage } = line.message
    const message = this.#count(line, context)
    const isRepeat = message.request.agentId !== member.id
    const reply: ReplyEntry = {
      kind: 'reply',
      content,
      model: model === SYNTHETIC ? null : model,
      stopReason,
    }
    const calls = callsOf(reply)
    if (isRepeat && calls.some(isSpawn)) {
      for (const { id } of calls) this.#repeatedCalls.add(member.id + id)
      return []
    }
    if (content.length === 0) return []
    const text = textOf(content)
    if (line.isApiErrorMessage) return [this.#end(member, 'failed', verbatim(text))]
    if (model === SYNTHETIC && calls.length === 0) return [notice('info', verbatim(text))]
    reply.content = content.map((block) =>
      block.type === 'tool_use' ? this.#openCall(block, message, line, member) : block,
    )
    const tokens = usage ? tokensOf(usage) : NO_USAGE
    if (model !== SYNTHETIC) member.model = model
    if (usage) member.contextTokens = allTokens(tokens)
    if (text.trim() !== '') member.result = text
    const continues = calls.length > 0 || text === '' || stopReason === 'tool_use'
    member.turn = continues ? 'open' : stopReason === null ? 'answered' : 'completed'
    return [{ ...reply, request: { messageId: message.id, tokens } }]
  }

  #openCall(call: ToolCall, message: Message, { teamName }: Line, member: SourceAgent): ToolCall {
    const key = member.id + call.id
    const count = (this.#callCounts.get(key) ?? 0) + 1
    this.#callCounts.set(key, count)
    const unique = count === 1 ? call : { ...call, id: `${call.id}_${count}` }
    // A call of an earlier message that never got its result must not take this one's.
    const open = this.#openCalls.get(key)
    this.#openCalls.set(key, { message, calls: [...(open?.message === message ? open.calls : []), unique] })
    if (isSpawn(call)) this.tree.spawns.called(member.key, call, unique.id, teamName !== undefined)
    return unique
  }

  #closeCall(member: SourceAgent, id: string): ToolCall | undefined {
    const calls = this.#openCalls.get(member.id + id)?.calls ?? []
    if (calls.length <= 1) this.#openCalls.delete(member.id + id)
    return calls.shift()
  }

  #count(line: LineOf<'assistant'>, { member, at, label, digest }: LineContext): Message {
    const { id, model = 'unknown', content, usage } = line.message
    const madeIn = line.requestSessionId ?? line.sessionId ?? this.#sourceId
    const isInherited = madeIn !== this.#sourceId && member === this.tree.lead
    if (isInherited) this.forkedFrom = madeIn
    return this.counter.count({
      agentId: member.id,
      messageId: id === undefined || id === '' ? label : id,
      requestId: line.requestId,
      digest,
      startsAgent: content.some((block) => block.type === 'tool_use' && isSpawn(block)),
      model,
      usage: line.isItemized ? undefined : usage,
      at,
      share: isInherited ? 'inheritedUsage' : null,
      madeIn: line.version === undefined ? madeIn : undefined,
    })
  }

  #system(
    { subtype, content, level, compactMetadata }: LineOf<'system'>,
    { member }: LineContext,
  ): EntryBody[] {
    if (subtype === 'compact_boundary') {
      const trigger = compactMetadata?.trigger === 'manual' ? 'manual' : 'auto'
      this.#boundaries.set(member, { trigger, tokensBefore: compactMetadata?.preTokens ?? 0 })
      return []
    }
    if (subtype === 'turn_duration' && member.turn === 'open') member.turn = 'completed'
    const text = stripVTControlCharacters(content ?? '')
      .replace(/<\/?(local-)?command-[a-z]+>/g, '')
      .trim()
    return text === ''
      ? []
      : [notice(level === 'error' || level === 'warning' ? level : 'info', verbatim(text))]
  }

  #end(member: SourceAgent, turn: 'failed' | 'stopped', why: Coded): EntryBody {
    Object.assign(member, { turn, result: word(why), why: withCode(why).coded })
    return notice(turn === 'failed' ? 'error' : 'info', why)
  }
}

/** Picks a session's title: the latest that Claude Code gave it, or else the first thing a person typed. */
class Titles {
  readonly #found = new Map<(typeof TITLE_SOURCES)[number], string>()

  offer(rank: (typeof TITLE_SOURCES)[number], text: string | undefined): void {
    const keepsFirst = rank === 'prompt' || rank === 'command'
    if (text?.trim() && !(keepsFirst && this.#found.has(rank))) this.#found.set(rank, oneLine(text, 80))
  }

  get best(): string | undefined {
    return TITLE_SOURCES.map((rank) => this.#found.get(rank)).find(Boolean)
  }
}
