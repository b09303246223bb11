import { stripVTControlCharacters } from 'node:util'
import type { Provenance } from '#shared/archive'
import type { ModelTable } from '#shared/models'
import {
  callsOf,
  notice,
  textOf,
  type CompactionEntry,
  type Content,
  type EntryBody,
  type ReplyEntry,
  type ToolCall,
} from '#shared/transcript'
import { addUsage, NO_USAGE, promptTokens } from '#shared/usage'
import type { ImportedDenial } from './batch'
import { Family, type Member } from './family'
import type { Line, LineOf, ToolResult } from './format'
import { Ledger } from './ledger'
import { interpretMessage } from './messages'
import { denialOf, INTERRUPTED, resultEntry } from './results'
import { isSpawn } from './spawns'
import { Titles } from './titles'

const SYNTHETIC = '<synthetic>'

/** A line's place: whose it is and when it was written. */
export interface Place {
  member: Member
  at: number
  /** Stands in for the id of a message that has none. */
  label: string
  /** False for a line that an earlier import took, which is read again only for what it tells of the rest. */
  isNew: boolean
}

export interface Meaning {
  entries: EntryBody[]
  denials?: ImportedDenial[]
}

const NOTHING: Meaning = { entries: [] }

/** Turns a session's lines into entries, and keeps what they say of the session as a whole. It does no I/O. */
export class Interpreter {
  readonly family: Family
  readonly ledger: Ledger
  readonly titles = new Titles()
  readonly origin: Omit<Provenance, 'path'> = {
    forkedFrom: null,
    inheritedUsage: NO_USAGE,
    compactionUsage: NO_USAGE,
  }
  readonly #sourceId: string
  readonly #openCalls = new Map<string, ToolCall>()
  /** A fork repeats the call that started it. These, by agent and call, are left out with their results. */
  readonly #repeatedCalls = new Set<string>()
  readonly #boundaries = new Map<Member, Omit<CompactionEntry, 'kind' | 'summary'>>()
  #summaryModel = ''

  constructor(sourceId: string, models: ModelTable) {
    this.#sourceId = sourceId
    this.family = new Family(sourceId)
    this.ledger = new Ledger(models)
  }

  interpret(line: Line, place: Place): Meaning {
    switch (line.type) {
      case 'user':
        return this.#user(line, place)
      case 'assistant':
        return { entries: this.#assistant(line, place) }
      case 'system':
        return { entries: this.#system(line, place) }
      case 'attachment':
        return line.attachment?.type === 'queued_command'
          ? { entries: this.#message(line.attachment.prompt, {}, place) }
          : NOTHING
      default:
        this.#bookkeeping(line, place)
        return NOTHING
    }
  }

  /** For a warm-up or a summariser, which is no agent to show: the lead is charged for it. */
  countOnly(line: Line, place: Place): void {
    if (line.type === 'assistant') this.#count(line, { ...place, member: this.family.lead })
    if (line.type !== 'attachment' || line.attachment?.type !== 'model_call') return
    const { sent, came } = line.attachment
    this.#summaryModel = sent?.model ?? this.#summaryModel
    if (!came) return
    this.origin.compactionUsage = addUsage(
      this.origin.compactionUsage,
      this.ledger.price(came.usage, this.#summaryModel),
    )
  }

  #bookkeeping(line: Line, { member, at }: Place): void {
    const { spawns, lead } = this.family
    if (line.type === 'progress') spawns.link(line.parentToolUseID, line.data?.agentId)
    if (line.type === 'queue-operation') spawns.notified(line.content ?? '', at)
    if (line.type === 'treeline-agent') Object.assign(member, { exported: line, hasSpoken: true })
    if (member !== lead) return
    if (line.type === 'ai-title') this.titles.offer('generated', line.aiTitle)
    if (line.type === 'custom-title') this.titles.offer('custom', line.customTitle)
  }

  #user(line: LineOf<'user'>, place: Place): Meaning {
    const { member, at } = place
    const results: ToolResult[] = []
    const content: Content[] = []
    for (const block of line.message.content) {
      if (block.type !== 'tool_result') content.push(block)
      else if (!this.#repeatedCalls.has(member.id + block.tool_use_id)) results.push(block)
    }
    const denials: ImportedDenial[] = []
    const entries = results.map((result): EntryBody => {
      const callId = result.tool_use_id
      const { name: tool = 'unknown', input = {} } = this.#openCalls.get(member.id + callId) ?? {}
      this.#openCalls.delete(member.id + callId)
      this.family.spawns.answered(result, line, at)
      member.turn = 'open'
      const denial = denialOf(result, line)
      if (denial) denials.push({ ...denial, agentId: member.id, callId, tool, input, createdAt: at })
      return resultEntry(result, line, denial !== undefined)
    })
    return { entries: [...entries, ...this.#message(content, line, place)], denials }
  }

  #message(content: Content[], line: Partial<LineOf<'user'>>, { member, at }: Place): EntryBody[] {
    if (content.length === 0) return []
    const whole = textOf(content)
    if (line.isCompactSummary) {
      const boundary = this.#boundaries.get(member) ?? { trigger: 'auto', tokensBefore: 0 }
      return [{ kind: 'compaction', ...boundary, summary: whole }]
    }
    if (whole.startsWith(INTERRUPTED)) return [this.#end(member, 'stopped', 'Interrupted by the user.')]
    const { spawns, lead } = this.family
    const { entry, text, role } = interpretMessage(content, {
      isMeta: line.isMeta,
      isLead: member === lead,
      agentOf: (key) => (spawns.of(key) ? this.family.member(key).id : undefined),
    })
    if (role === 'report') spawns.notified(whole, at)
    if (role === 'prompt' || role === 'report') member.turn = 'open'
    if (role === 'prompt') member.task ??= text
    if (member === lead && (role === 'prompt' || role === 'command')) this.titles.offer(role, text)
    const { origin = entry.origin, display = entry.display } = line.treeline ?? {}
    return [{ ...entry, origin, display }]
  }

  #assistant(line: LineOf<'assistant'>, place: Place): EntryBody[] {
    const { member } = place
    const { id: messageId, model = 'unknown', content, stop_reason: stopReason = null, usage } = line.message
    const isRepeat = messageId !== undefined && (this.ledger.ownerOf(messageId) ?? member.id) !== member.id
    this.#count(line, place)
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
    if (line.isApiErrorMessage) return [this.#end(member, 'failed', text)]
    if (model === SYNTHETIC && calls.length === 0) return [notice('info', text)]
    for (const call of calls) {
      this.#openCalls.set(member.id + call.id, call)
      if (isSpawn(call)) this.family.spawns.called(member.key, call, line.teamName !== undefined)
    }
    if (model !== SYNTHETIC) member.model = model
    if (usage) member.contextTokens = promptTokens(usage) + usage.outputTokens
    if (text.trim() !== '') member.result = text
    const goesOn = calls.length > 0 || text === '' || stopReason === 'tool_use'
    member.turn = goesOn ? 'open' : stopReason === null ? 'answered' : 'completed'
    return [{ ...reply, request: { messageId: messageId ?? place.label, tokens: usage ?? NO_USAGE } }]
  }

  #count(line: LineOf<'assistant'>, { member, at, label, isNew }: Place): void {
    const { id: messageId = label, model = 'unknown', usage: tokens = NO_USAGE } = line.message
    const added = this.ledger.count(member.id, { messageId, model, tokens, at }, isNew)
    const madeIn = line.requestSessionId ?? line.sessionId ?? this.#sourceId
    if (madeIn === this.#sourceId || member !== this.family.lead) return
    this.origin.forkedFrom = madeIn
    this.origin.inheritedUsage = addUsage(this.origin.inheritedUsage, added)
  }

  #system({ subtype, content, level, compactMetadata }: LineOf<'system'>, { member }: Place): EntryBody[] {
    if (subtype === 'compact_boundary') {
      const trigger = compactMetadata?.trigger === 'manual' ? 'manual' : 'auto'
      this.#boundaries.set(member, { trigger, tokensBefore: compactMetadata?.preTokens ?? 0 })
      return []
    }
    if (subtype === 'turn_duration' && member.turn === 'open') member.turn = 'completed'
    const text = stripVTControlCharacters(content ?? '')
      .replace(/<\/?(local-)?command-[a-z]+>/g, '')
      .trim()
    return text === '' ? [] : [notice(level === 'error' || level === 'warning' ? level : 'info', text)]
  }

  #end(member: Member, turn: 'failed' | 'stopped', why: string): EntryBody {
    Object.assign(member, { turn, result: why })
    return notice(turn === 'failed' ? 'error' : 'info', why)
  }
}
