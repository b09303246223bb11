import { stripVTControlCharacters } from 'node:util'
import { billedParts, tokensOf } from '#shared/billing'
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
import { allTokens, NO_USAGE } from '#shared/usage'
import type { ImportedDenial } from '../../store/imports'
import type { Source } from './discover'
import { Family, type Member } from './family'
import type { Line, LineOf, ToolResult } from './format'
import { ImportedUsage, type Message } from './imported-usage'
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
  /** The line's `digestOf`. */
  digest: number
}

export interface Meaning {
  entries: EntryBody[]
  denials?: ImportedDenial[]
}

const NOTHING: Meaning = { entries: [] }

/** Turns a session's lines into entries, and keeps what they say of the session as a whole. It does no I/O. */
export class Interpreter {
  readonly family: Family
  readonly ledger = new ImportedUsage()
  readonly titles = new Titles()
  forkedFrom: string | null = null
  readonly #sourceId: string
  /** By agent and the id in the files. Each has its id in Treeline, which is unique within its agent. */
  readonly #openCalls = new Map<string, { message: Message; calls: ToolCall[] }>()
  readonly #callCounts = new Map<string, number>()
  /** A fork repeats the call that started it. These, by agent and call, are left out with their results. */
  readonly #repeatedCalls = new Set<string>()
  readonly #boundaries = new Map<Member, Omit<CompactionEntry, 'kind' | 'summary'>>()
  #summaryModel = ''

  constructor({ id, identity }: Source) {
    this.#sourceId = id
    this.family = new Family(identity)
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
    const { id: agentId } = this.family.lead
    if (line.type === 'user') this.ledger.interrupt(place.member.id, 'message', place.digest)
    if (line.type === 'assistant') this.#count(line, place)
    if (line.type !== 'attachment' || line.attachment?.type !== 'model_call') return
    const { sent, came } = line.attachment
    this.#summaryModel = sent?.model ?? this.#summaryModel
    if (!came) return
    const { label, at } = place
    const parts = billedParts(came.usage, this.#summaryModel)
    const key = `${label} ${at}`
    this.ledger.add({ key, agentId, parts, startedAt: at, endedAt: at, share: 'compactionUsage' })
  }

  #bookkeeping(line: Line, { member, at }: Place): void {
    const { spawns, lead } = this.family
    if (line.type === 'progress') spawns.link(line.parentToolUseID, line.data?.agentId)
    if (line.type === 'queue-operation') spawns.notified(line.content ?? '', at)
    if (line.type === 'treeline-agent') Object.assign(member, { exported: line, hasSpoken: true })
    if (line.type === 'treeline-request' && line.request) {
      this.ledger.add({ ...line.request, agentId: member.id, madeIn: line.request.key.split(':')[0] })
    }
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
      else if (!this.#repeatedCalls.delete(member.id + block.tool_use_id)) results.push(block)
    }
    this.ledger.interrupt(member.id, results.length > 0 || line.isMeta ? 'results' : 'message', place.digest)
    const denials: ImportedDenial[] = []
    const entries = results.map((result): EntryBody => {
      const call = this.#closeCall(member, result.tool_use_id)
      const { id: callId = result.tool_use_id, name: tool = 'unknown', input = {} } = call ?? {}
      this.family.spawns.answered(member.key, callId, result, line, at)
      member.turn = 'open'
      const denial = denialOf(result, line)
      if (denial) denials.push({ ...denial, agentId: member.id, callId, tool, input, createdAt: at })
      return { ...resultEntry(result, line, denial !== undefined), callId }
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
    const { model = 'unknown', content, stop_reason: stopReason = null, usage } = line.message
    const message = this.#count(line, place)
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
    if (line.isApiErrorMessage) return [this.#end(member, 'failed', text)]
    if (model === SYNTHETIC && calls.length === 0) return [notice('info', text)]
    reply.content = content.map((block) =>
      block.type === 'tool_use' ? this.#openCall(block, message, line, member) : block,
    )
    const tokens = usage ? tokensOf(usage) : NO_USAGE
    if (model !== SYNTHETIC) member.model = model
    if (usage) member.contextTokens = allTokens(tokens)
    if (text.trim() !== '') member.result = text
    const goesOn = calls.length > 0 || text === '' || stopReason === 'tool_use'
    member.turn = goesOn ? 'open' : stopReason === null ? 'answered' : 'completed'
    return [{ ...reply, request: { messageId: message.id, tokens } }]
  }

  #openCall(call: ToolCall, message: Message, { teamName }: Line, member: Member): ToolCall {
    const key = member.id + call.id
    const count = (this.#callCounts.get(key) ?? 0) + 1
    this.#callCounts.set(key, count)
    const unique = count === 1 ? call : { ...call, id: `${call.id}_${count}` }
    // A call of an earlier message that never got its result must not take this one's.
    const open = this.#openCalls.get(key)
    this.#openCalls.set(key, { message, calls: [...(open?.message === message ? open.calls : []), unique] })
    if (isSpawn(call)) this.family.spawns.called(member.key, call, unique.id, teamName !== undefined)
    return unique
  }

  #closeCall(member: Member, id: string): ToolCall | undefined {
    const calls = this.#openCalls.get(member.id + id)?.calls ?? []
    if (calls.length <= 1) this.#openCalls.delete(member.id + id)
    return calls.shift()
  }

  #count(line: LineOf<'assistant'>, { member, at, label, digest }: Place): Message {
    const { id, model = 'unknown', content, usage } = line.message
    const madeIn = line.requestSessionId ?? line.sessionId ?? this.#sourceId
    const isInherited = madeIn !== this.#sourceId && member === this.family.lead
    if (isInherited) this.forkedFrom = madeIn
    return this.ledger.count({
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
