import type { Output } from './commands'
import type { HookEvent } from './definitions'
import type { AgentId } from './ids'
import { word, type Coded } from './language/coded'
import type { SegmentOrigins } from './provenance'
import type { Tokens } from './usage'

export interface TextBlock {
  type: 'text'
  text: string
}

export interface ImageBlock {
  type: 'image'
  source: {
    type: 'base64'
    media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'
    data: string
  }
}

export type Content = TextBlock | ImageBlock

export interface ToolCall {
  type: 'tool_use'
  id: string
  name: string
  input: Record<string, unknown>
}

/**
 * The blocks of a reply that Treeline looks into. A stored reply also holds every other block and field
 * that the API sent, untouched, so readers must skip a type that they do not know.
 */
export type ReplyBlock =
  | TextBlock
  | ToolCall
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string }

export interface ToolSpec {
  name: string
  description: string
  input_schema: { type: 'object'; [keyword: string]: unknown }
}

/** The system prompt and tools in force from here on, replayed unchanged in every request. */
export interface SegmentEntry {
  kind: 'segment'
  system: string[]
  tools: ToolSpec[]
  origins?: SegmentOrigins
}

export interface MessageEntry {
  kind: 'message'
  /** `task` is the parent's, `report` a child's, `agent` any agent's SendMessage, `system` Treeline's or a hook's. */
  origin: 'user' | 'task' | 'report' | 'agent' | 'system'
  /** The agent that it comes from. */
  from?: AgentId
  /** What the model reads. */
  content: Content[]
  /** What a person reads, where the model's version is wrapped or expanded. */
  display?: string
  /** `display` as a code, where Treeline wrote the message. */
  coded?: Coded
  /** The names of the files that the user attached. Each is one block, after the content's first. */
  attachments?: string[]
  /** Set on the message that tells the model that plan mode began or ended. */
  planning?: boolean
  /** The agents that it mentions with `@`. Each runs once on it. */
  mentions?: string[]
  /** The skill that it invokes. */
  skill?: string
  /** Set on a `system` message that brings new work, so that `maxTurns` counts afresh. */
  opensTurn?: boolean
  /** Imported only: how many entries before it the user rewound. */
  skips?: number
}

export interface ReplyEntry {
  kind: 'reply'
  content: ReplyBlock[]
  /** Null for a stored call that the user chose to run. */
  model: string | null
  stopReason: string | null
  /** The API's id for it, and what it counted. */
  request?: { messageId: string; tokens: Tokens }
  /** An outside agent's own ids for words that end with no call, by which a rewind finds the place. */
  outside?: { sessionId: string; messageId: string }
  /** Set if the agent was interrupted or stopped in mid-reply. Thinking is unsigned then, so no model gets it. */
  cutShort?: { thinking: string }
  /** As in `MessageEntry`. */
  skips?: number
}

export interface ResultEntry {
  kind: 'result'
  callId: string
  status: 'ok' | 'error' | 'denied' | 'interrupted'
  content: Content[]
  /** A few words for the folded row, such as "48 lines". */
  summary?: string
  /** `summary` as a code. */
  coded?: Coded
  /** A unified diff of what a file tool changed. */
  diff?: string
  /** The version of a file that the agent now knows, against which its next edit is checked. */
  seen?: { path: string; digest: string }
  /** When the file that it changed had last been written before, by which a rewind tells who did that. */
  priorWriteAt?: number
  /** A command's output as a person sees it, where it had colours or lines that were drawn again. */
  screen?: Output
  /** Where the agent's next command starts, if this one changed that. Null for the agent's own folder. */
  shellFolder?: string | null
  /** The instruction files that came with it, which are not given twice. */
  instructions?: string[]
  /** The skill that it loaded. */
  skill?: string
  /** The agent whose report it is. One that keeps its history answers many calls. */
  from?: AgentId
  /** What the user answered, by question. */
  answers?: Record<string, string>
  /** What the user said when they refused the call, or judged its plan. */
  note?: string
}

/** For the user only; the model never sees it. */
export interface NoticeEntry {
  kind: 'notice'
  level: 'info' | 'warning' | 'error'
  text: string
  /** `text` as a code, unless it is another program's or an earlier format's. */
  coded?: Coded
}

/** One run of a hook, for the user only. */
export interface HookEntry {
  kind: 'hook'
  event: HookEvent
  command: string
  source: string
  outcome: 'ok' | 'blocked' | 'failed'
  output: string
  /** `output` as a code, where Treeline has added to what the hook printed. */
  coded?: Coded
  durationMs: number
  callId?: string
}

/** From here on the model sees `summary` in place of everything before. The entries before it stay. */
export interface CompactionEntry {
  kind: 'compaction'
  trigger: 'auto' | 'manual'
  summary: string
  tokensBefore: number
  /** How many of the last messages, replies and results the model still sees as they are. */
  kept?: number
  /** What Treeline adds to the summary: the latest request, running children, the team and open tasks. */
  restated?: string
  /** The user's `/clear`: the model goes on from nothing. */
  cleared?: boolean
}

/** Another agent takes the conversation over. */
export interface HandoffEntry {
  kind: 'handoff'
  from: string
  to: string
  /** What the model sees in place of everything before, if the handoff filters or folds the history. */
  history?: HistoryEntry[]
}

/** A fork's first entry: its conversation begins with its parent's, up to and including the entry `through`. */
export interface InheritedEntry {
  kind: 'inherited'
  from: AgentId
  through: number
}

/** The user took files back, the conversation, or both. The entries that it abandons stay. */
export interface RewindEntry {
  kind: 'rewind'
  /** The conversation goes on from how it stood after this entry. Left out if only files went back. */
  through?: number
  /** It takes back an earlier rewind. */
  isUndo?: true
  /** The first few of each. */
  restored: string[]
  skipped: string[]
  restoredCount: number
  /** The checkpoint of the moment before. */
  undo: string
}

/** The entries that make up the model's messages. */
export type HistoryEntry = MessageEntry | ReplyEntry | ResultEntry

export type EntryBody =
  | HistoryEntry
  | SegmentEntry
  | NoticeEntry
  | HookEntry
  | CompactionEntry
  | HandoffEntry
  | InheritedEntry
  | RewindEntry

/** One step of an agent's transcript. `seq` counts from 1 without gaps; entries never change. */
export type Entry = EntryBody & { seq: number; at: number }

/** The part of a reply that has streamed so far. It is stored only if the reply is cut short. */
export interface Draft {
  thinking: string
  text: string
}

export function textBlock(text: string): TextBlock {
  return { type: 'text', text }
}

/** The code to store beside its English. There is none for text that needs no translating. */
export function withCode(what: Coded | string): { coded?: Coded } {
  return typeof what === 'string' || what.code === 'text' ? {} : { coded: what }
}

/** A plain string is for a message that is never stored, and so never shown. */
export function systemMessage(what: Coded | string): MessageEntry {
  const display = word(what)
  return {
    kind: 'message',
    origin: 'system',
    content: [textBlock(`[Treeline] ${display}`)],
    display,
    ...withCode(what),
  }
}

export function summarised(what: Coded): Pick<ResultEntry, 'summary' | 'coded'> {
  return { summary: word(what), ...withCode(what) }
}

export function textResult(callId: string, status: ResultEntry['status'], text: string): ResultEntry {
  return { kind: 'result', callId, status, content: [textBlock(text)] }
}

export function notice(level: NoticeEntry['level'], what: Coded): NoticeEntry {
  return { kind: 'notice', level, text: word(what), ...withCode(what) }
}

export function textOf(content: readonly (Content | ReplyBlock)[]): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n')
}

/** A message as a person reads it. */
export function shownText({ display, content }: MessageEntry): string {
  return display ?? textOf(content)
}

export function callsOf(reply: ReplyEntry): ToolCall[] {
  return reply.content.filter((block) => block.type === 'tool_use')
}

/** The calls of the last reply that have no result yet. */
export function openCalls(entries: readonly EntryBody[]): ToolCall[] {
  const answered = new Set<string>()
  for (let index = entries.length - 1; index >= 0; index--) {
    const entry = entries[index]
    if (entry?.kind === 'result') answered.add(entry.callId)
    if (entry?.kind === 'reply') return callsOf(entry).filter((call) => !answered.has(call.id))
  }
  return []
}

/** The first of the entries that were asked for. */
export interface EntryPage {
  entries: Entry[]
  hasMore: boolean
}
