import type { AgentId } from '#shared/ids'
import { currentBranch } from '#shared/rewind'
import { foldName } from '#shared/text'
import { canonicalToolName } from '#shared/tool-calls'
import {
  callsOf,
  openCalls,
  systemMessage,
  textOf,
  textResult,
  type CompactionEntry,
  type Entry,
  type EntryBody,
  type HistoryEntry,
  type MessageEntry,
  type ReplyEntry,
  type ResultEntry,
  type SegmentEntry,
  type ToolCall,
} from '#shared/transcript'
import { promptTokens } from '#shared/usage'
import type { Skill } from '../../config/profile'
import type { RunSettings } from '../host'
import type { News } from '../native-host'
import type { LiveSession } from './live-session'
import { MissedOutputs } from './tools/structured-output'

/** The shortest time that the API keeps a cached prefix, less a margin. */
const CACHE_LIFE_MS = 4 * 60 * 1000

/** What has happened since the user or another agent last gave the agent something to do. */
interface Turn {
  replies: number
  handoffs: number
  skills: Set<string>
  /** How often Stop hooks have sent the agent back to work. */
  stopBlocks: number
  /** Unusable replies in a row. */
  invalidReplies: number
}

function newTurn(): Turn {
  return { replies: 0, handoffs: 0, skills: new Set(), stopBlocks: 0, invalidReplies: 0 }
}

/** An agent's committed transcript, reduced to what the model sees and the state that follows from it. */
export class Conversation {
  /** What the model sees. It only grows, until a compaction or a handoff replaces it. */
  history: HistoryEntry[] = []
  /** Where the current segment starts in `history`. Thinking before it is not sent. */
  segmentStart = 0
  segment: SegmentEntry | undefined
  lastReply: ReplyEntry | undefined
  /** About how large the next request would be. */
  tokens = 0
  /** Compactions since the model last replied. */
  compactions = 0
  /** Whether the agent has been given anything to do. What a fork inherits does not count. */
  hasBegun = false
  /** The user's or the parent's messages, including those that were compacted away. */
  readonly requests: MessageEntry[] = []
  /** What a compaction restates: the last of `requests`, or a later message from the parent. */
  latestRequest: MessageEntry | undefined
  readonly seenFiles = new Map<string, string>()
  /** Where `cd` has left the agent's shell, unless that is its own folder. */
  shellFolder: string | null = null
  readonly givenInstructions = new Set<string>()
  /** Agents that the user named with `@` and that have not been started, each with the message that named it. */
  readonly pendingMentions = new Map<string, string>()
  /** Whether the model has been told that it is in plan mode. */
  planning = false
  /** Whether the model has something to answer. A summary alone is not. */
  awaitsReply = false
  turn = newTurn()
  missedOutputs = new MissedOutputs()
  /** The text of the last reply, joined to those before it that the output limit cut short. */
  report = ''
  readonly #session: LiveSession
  #settings: RunSettings
  #lastSeq = 0
  /** Set for a fork until its first reply. */
  #forkPoint: { parentId: AgentId; lastReply: (Entry & ReplyEntry) | undefined } | undefined

  constructor(session: LiveSession, settings: RunSettings) {
    this.#session = session
    this.#settings = settings
  }

  /** The last entry that it has read. */
  get lastSeq(): number {
    return this.#lastSeq
  }

  /** The mode and model as of the last `read`. */
  get settings(): RunSettings {
    return this.#settings
  }

  /** The skills used in this turn, whose rules, hooks and model hold until it ends. */
  get activeSkills(): Skill[] {
    return this.#session.profile.skills.filter(({ name }) => this.turn.skills.has(name))
  }

  /** For a new fork whose inherited history is not in the API's cache: a key that its sibling forks share. */
  get uncachedPrefix(): string | undefined {
    if (!this.#forkPoint) return undefined
    const { parentId, lastReply } = this.#forkPoint
    const { modelId } = this.#settings
    const isCached = lastReply?.model === modelId && Date.now() - lastReply.at < CACHE_LIFE_MS
    return isCached ? undefined : `${parentId} ${modelId}`
  }

  get openCalls(): ToolCall[] {
    return openCalls(this.history)
  }

  /** The API stopped in mid-reply, and wants the reply back with nothing after it. */
  get isPaused(): boolean {
    const last = this.history.at(-1)
    return last?.kind === 'reply' && ['pause_turn', 'compaction'].includes(last.stopReason ?? '')
  }

  /** Takes in what was committed after `lastSeq`. */
  async read({ entries, settings }: Pick<News, 'entries' | 'settings'>): Promise<void> {
    this.#settings = settings
    if (entries[0]?.kind === 'inherited') await this.#inherit(entries[0].from, entries[0].through)
    if (entries.some(({ kind }) => kind === 'reply')) this.#forkPoint = undefined
    // A conversation is rewound only between runs, so the first read holds every rewind.
    for (const entry of currentBranch(entries)) this.#apply(entry)
    this.#lastSeq = entries.at(-1)?.seq ?? this.#lastSeq
  }

  /** What the next call of the same reply depends on, which starts before the transcript is read again. */
  noteEffects({ seen, shellFolder }: ResultEntry): void {
    if (seen) this.seenFiles.set(seen.path, seen.digest)
    if (shellFolder !== undefined) this.shellFolder = shellFolder
  }

  /** A fork starts from its parent's conversation, but leaves the open calls and mentions to the parent. */
  async #inherit(parentId: AgentId, through: number): Promise<void> {
    const all = await this.#session.host.entriesAfter(parentId, 0)
    const entries = currentBranch(all.filter(({ seq }) => seq <= through))
    this.#forkPoint = { parentId, lastReply: entries.findLast((entry) => entry.kind === 'reply') }
    for (const entry of entries) this.#apply(entry)
    for (const { id } of this.openCalls)
      this.#apply(textResult(id, 'ok', 'The agent that you were forked from sees to this call.'))
    this.pendingMentions.clear()
    this.hasBegun = this.awaitsReply = false
    this.report = ''
  }

  #apply(entry: EntryBody): void {
    if (entry.kind === 'message') this.#noteMessage(entry)
    if (entry.kind === 'reply' && !entry.cutShort) this.#noteReply(entry)
    if (entry.kind === 'reply' && entry.cutShort) this.#notePartialReply(entry)
    if (entry.kind === 'result') this.#noteResult(entry)
    if (entry.kind === 'compaction' && !entry.cleared) this.#compact(entry)
    if (entry.kind === 'compaction' && entry.cleared) this.#clear()
    if (entry.kind === 'segment') {
      this.segment = entry
      this.segmentStart = this.history.length
    }
    if (entry.kind === 'handoff') {
      if (entry.history) this.#takeOver(entry.history)
      this.segment = undefined
      this.turn = { ...newTurn(), handoffs: this.turn.handoffs + 1 }
    }
  }

  #add(entry: HistoryEntry): void {
    this.history.push(entry)
    this.missedOutputs.note(entry)
    this.tokens += estimateTokens(entry)
    this.awaitsReply = entry.kind !== 'reply' || this.isPaused
  }

  #noteMessage(message: MessageEntry): void {
    this.#add(message)
    this.hasBegun = true
    const isRequest = message.origin === 'user' || message.origin === 'task'
    const parent = this.requests.findLast(({ origin }) => origin === 'task')?.from
    if (isRequest) this.requests.push(message)
    if (isRequest || (message.origin === 'agent' && message.from === parent)) this.latestRequest = message
    if (message.opensTurn ?? (message.origin !== 'system' && message.origin !== 'report'))
      this.turn = newTurn()
    if (message.skill) this.turn.skills.add(message.skill)
    this.planning = message.planning ?? this.planning
    for (const name of message.mentions ?? []) this.pendingMentions.set(foldName(name), message.display ?? '')
  }

  #noteReply(reply: ReplyEntry): void {
    const calls = callsOf(reply)
    const previous = this.lastReply
    const continues = previous?.stopReason === 'max_tokens' && callsOf(previous).length === 0
    const text = textOf(reply.content)
    if (text !== '' || calls.length === 0) this.report = continues ? this.report + text : text
    this.#add(reply)
    this.lastReply = reply
    this.compactions = 0
    if (reply.request) this.tokens = promptTokens(reply.request.tokens) + reply.request.tokens.outputTokens
    if (reply.model !== null) this.turn.replies++
  }

  /** The model sees an interrupted reply as far as it got, and still has to answer. A paused reply must stay last. */
  #notePartialReply(reply: ReplyEntry): void {
    if (this.isPaused || reply.content.length === 0) return
    this.#add(reply)
    this.#add(systemMessage('Your last reply was cut short there.'))
  }

  #noteResult(result: ResultEntry): void {
    this.#add(result)
    this.noteEffects(result)
    if (result.skill) this.turn.skills.add(result.skill)
    for (const path of result.instructions ?? []) this.givenInstructions.add(path)
    if (this.pendingMentions.size > 0) this.#settleMention(result)
  }

  /** A mention stays pending if the model's call failed before any agent started. Treeline's own call is the last try. */
  #settleMention({ callId, status, from }: ResultEntry): void {
    const call = this.lastReply && callsOf(this.lastReply).find(({ id }) => id === callId)
    const hasFailedToStart = status === 'error' && !from && this.lastReply?.model !== null
    if (call && canonicalToolName(call.name) === 'Agent' && !hasFailedToStart)
      this.pendingMentions.delete(foldName(String(call.input.subagent_type)))
  }

  #compact({ summary, restated, kept = 0 }: CompactionEntry): void {
    const text = [
      'The conversation so far was replaced by this summary, to free your context. Carry on from it.',
      summary,
      restated,
      this.shellFolder && `Your shell is in ${this.shellFolder}`,
    ]
    this.#replaceHistory([
      systemMessage(text.filter(Boolean).join('\n\n')),
      ...this.history.slice(this.history.length - kept),
    ])
    this.compactions++
  }

  #clear(): void {
    this.#replaceHistory([])
    this.requests.length = 0
    this.latestRequest = this.lastReply = undefined
    this.seenFiles.clear()
    this.shellFolder = null
    this.pendingMentions.clear()
    this.awaitsReply = false
    this.report = ''
    this.turn = newTurn()
  }

  #takeOver(history: readonly HistoryEntry[]): void {
    this.#replaceHistory(history)
    this.shellFolder = null
    // A request that a handoff's filter removed must not be restated by a later compaction.
    const request = textOf(this.latestRequest?.content ?? [])
    if (!history.some(({ content }) => textOf(content).includes(request))) this.latestRequest = undefined
  }

  #replaceHistory(history: readonly HistoryEntry[]): void {
    this.history = [...history]
    this.missedOutputs = new MissedOutputs()
    for (const entry of history) this.missedOutputs.note(entry)
    this.segmentStart = history.length
    this.tokens = history.reduce((sum, entry) => sum + estimateTokens(entry), 0)
    // Instruction files and plan mode may have been dropped with the old history, so they are sent again.
    this.givenInstructions.clear()
    this.planning = false
  }
}

/** Code and most scripts but English take more tokens than the usual one in four bytes. */
const BYTES_PER_TOKEN = 3
const IMAGE_TOKENS = 2000

/** For what the API has not counted yet. It errs on the large side. */
function estimateTokens({ content }: HistoryEntry): number {
  let tokens = 0
  for (const block of content) {
    if (block.type === 'image') tokens += IMAGE_TOKENS
    if (block.type === 'text') tokens += Buffer.byteLength(block.text) / BYTES_PER_TOKEN
    if (block.type === 'tool_use') tokens += Buffer.byteLength(JSON.stringify(block.input)) / BYTES_PER_TOKEN
  }
  return Math.ceil(tokens)
}
