import type { PermissionMode } from '#shared/permissions'
import { canonicalToolName } from '#shared/tool-calls'
import {
  callsOf,
  openCalls,
  textOf,
  type Entry,
  type MessageEntry,
  type ReplyEntry,
  type ResultEntry,
  type SegmentEntry,
  type ToolCall,
} from '#shared/transcript'

/** What has happened since the user or the parent last spoke. */
interface Turn {
  replies: number
  skills: Set<string>
  /** How often Stop hooks have sent the agent back to work. */
  stopBlocks: number
  /** Unusable replies in a row. */
  mishaps: number
}

function newTurn(): Turn {
  return { replies: 0, skills: new Set(), stopBlocks: 0, mishaps: 0 }
}

/** An agent's committed transcript, and what follows from it. It only grows. */
export class Conversation {
  readonly entries: Entry[] = []
  readonly seenFiles = new Map<string, string>()
  readonly givenInstructions = new Set<string>()
  /** Agents that the user named with `@` and that have not been started, with the message that named each. */
  readonly owedRuns = new Map<string, string>()
  segment: SegmentEntry | undefined
  lastReply: ReplyEntry | undefined
  mode: PermissionMode = 'default'
  /** Whether the model has been told that it is in plan mode. */
  planning = false
  turn = newTurn()
  /** The text of the last reply, joined to those before it that the output limit cut short. */
  report = ''
  #last: MessageEntry | ReplyEntry | ResultEntry | undefined

  get lastSeq(): number {
    return this.entries.at(-1)?.seq ?? 0
  }

  get isEmpty(): boolean {
    return this.#last === undefined
  }

  get openCalls(): ToolCall[] {
    return openCalls(this.entries)
  }

  /** The API stopped in mid-reply, and wants the reply back with nothing after it. */
  get isPaused(): boolean {
    return this.#last?.kind === 'reply' && ['pause_turn', 'compaction'].includes(this.#last.stopReason ?? '')
  }

  get awaitsReply(): boolean {
    return this.isPaused || (this.#last !== undefined && this.#last.kind !== 'reply')
  }

  extend(entries: readonly Entry[], mode: PermissionMode): void {
    this.mode = mode
    for (const entry of entries) {
      this.entries.push(entry)
      if (entry.kind === 'segment') this.segment = entry
      if (entry.kind === 'message') this.#noteMessage(entry)
      if (entry.kind === 'reply') this.#noteReply(entry)
      if (entry.kind === 'result') this.#noteResult(entry)
    }
  }

  #noteMessage(message: MessageEntry): void {
    this.#last = message
    if (message.origin === 'user' || message.origin === 'task') this.turn = newTurn()
    if (message.skill) this.turn.skills.add(message.skill)
    this.planning = message.planning ?? this.planning
    for (const name of message.mentions ?? []) this.owedRuns.set(name.toLowerCase(), message.display ?? '')
  }

  #noteReply(reply: ReplyEntry): void {
    const calls = callsOf(reply)
    const previous = this.lastReply
    const continues = previous?.stopReason === 'max_tokens' && callsOf(previous).length === 0
    const text = textOf(reply.content)
    if (text !== '' || calls.length === 0) this.report = continues ? this.report + text : text
    this.#last = this.lastReply = reply
    if (reply.model !== null) this.turn.replies++
    for (const { name, input } of calls) {
      if (canonicalToolName(name) === 'Agent') this.owedRuns.delete(String(input.subagent_type).toLowerCase())
    }
  }

  #noteResult(result: ResultEntry): void {
    this.#last = result
    if (result.seen) this.seenFiles.set(result.seen.path, result.seen.digest)
    if (result.skill) this.turn.skills.add(result.skill)
    for (const path of result.instructions ?? []) this.givenInstructions.add(path)
  }
}
