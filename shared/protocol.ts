import { z } from 'zod'
import type { ArchiveStatus } from './archive'
import type { Build, PendingUpgrade } from './builds'
import type { Output, OutputPatch } from './commands'
import type { ErrorCode } from './errors'
import type { AgentId, SessionId } from './ids'
import { type Coded } from './language/coded'
import type { Item } from './inbox'
import type { Machine } from './machines'
import type { ModelTable } from './models'
import type { Jump } from './rewind'
import type { Agent, Session } from './sessions'
import type { Draft, Entry } from './transcript'
import type { Spending } from './usage'

export const MAX_FRAME_BYTES = 32 * 1024 * 1024
/** How many finished sessions a window or another machine asks for at first. */
export const PAGE_SESSIONS = 50
/** For when all are wanted. The supervisor answers others between two pages. */
export const LARGE_PAGE_SESSIONS = 4 * PAGE_SESSIONS
/** The last time that a date can hold. The first page starts before it. */
export const END_OF_TIME = 8.64e15

export interface Status {
  pid: number
  /** Opens the UI, token included. */
  url: string
  dataFolder: string
  build: Build
  upgrade: PendingUpgrade | null
  /** A newer build that was to take over and did not start. */
  failedUpgrade: Build | null
  /** Whether the user has paused all sessions. */
  paused: boolean
  /** An `isolated` one takes only sessions that are suspected of crashing their worker. */
  workers: { pid: number; sessions: SessionId[]; isolated: boolean }[]
}

export interface AppInfo {
  spending: Spending
  /** Where the API key came from, or null without one. `memory` lasts until the supervisor ends. */
  keySource: 'environment' | 'keychain' | 'memory' | null
  /** The model is scripted, and everything is thrown away afterwards. */
  demo: boolean
  home: string
  models: ModelTable
  machines: Machine[]
}

export interface KeyCheck {
  source: NonNullable<AppInfo['keySource']>
  baseUrl: string
  /** The proxy that is set for such an address, without its password. */
  proxy: string | null
  /** What is wrong with the files of certificate authorities. */
  certificateProblems: string[]
  /** `unconfirmed`: the address lists no models. `unavailable`: it answered with some other error. */
  outcome: 'accepted' | 'rejected' | 'needs-workspace' | 'unconfirmed' | 'unavailable' | 'unreachable'
  detail: string
  /** `detail` as a code, for a check that failed. */
  coded?: Coded
}

/** Lists are oldest first; items are the open ones. */
export interface Rows {
  sessions: Session[]
  agents: Agent[]
  items: Item[]
}

/** Some sessions of the live view. The tries of a group always come together. */
export interface Page extends Rows {
  /** Finished sessions with an `updatedAt` before this may be missing. At 0, only an offline machine's are. */
  since: number
}

/** How many sessions each machine's live view has, with a group of tries as one. This machine's name is ''. */
export type Totals = Record<string, number>

/** The live view on every machine, as of change number `seq`: all that is unfinished, and a page of the rest. */
export interface Overview extends Page {
  totals: Totals
  seq: number
  app: AppInfo
}

/**
 * The new versions of whatever changed, resolved items included. A session that was not running comes with all its
 * agents and its fellow tries, since a client may not have loaded it.
 */
export interface RowChange extends Rows {
  /** Sessions that changed and are out of the live view, or have just left it, with their agents and items. */
  archived?: SessionId[]
  deleted?: SessionId[]
  totals?: Totals
  /** A machine has connected, and its sessions from before this time may be missing. */
  since?: number
}

/** A gap in `seq` calls for a new overview. */
export interface Change extends RowChange {
  seq: number
  app?: AppInfo
}

/** One machine's own part of the overview, or what has changed in it since a `seq` of the same `run`. */
export interface PeerOverview extends Overview, Pick<RowChange, 'archived' | 'deleted'> {
  /** Differs each time that its supervisor starts. */
  run: string
  build: Build
}

/** A message of the user's that its agent has not read. */
export interface PendingMessage {
  id: number
  text: string
  /** The names of its files. */
  attachments: string[]
  /**
   * An `offered` one is with an outside agent already, and cannot be withdrawn. An `unsent` one was still unread
   * when its agent was stopped or failed. It goes only if it is sent again.
   */
  status: 'queued' | 'offered' | 'unsent'
}

export interface TranscriptPage {
  agentId: AgentId
  /** Oldest first. There are earlier ones unless the first has `seq` 1. */
  entries: Entry[]
  /** All of the agent's items, resolved ones too. */
  items: Item[]
  /** The user's messages that the agent has not read, oldest first. */
  pending: PendingMessage[]
  /** The texts of those that it is going to read. */
  queued: string[]
  draft: Draft | null
  /** Every rewind of the conversation, on this page or not. */
  jumps: Jump[]
  /** What its running commands have printed, by call id. */
  outputs: Record<string, Output>
}

export interface FolderListing {
  path: string
  parent: string | null
  folders: { name: string; path: string; isRepository: boolean }[]
}

export interface Events {
  change: Change
  archive: ArchiveStatus
  /** New entries of a subscribed transcript. */
  entries: Pick<TranscriptPage, 'agentId' | 'entries' | 'pending' | 'queued'>
  /** More of the reply being streamed, to append to its draft. Null ends the draft. */
  delta: { agentId: AgentId; delta: Draft | null }
  /** A change to what a call of a subscribed transcript has printed. Its result ends that. */
  output: { agentId: AgentId; callId: string; patch: OutputPatch }
  /** The background commands of the subscribed session have changed, or their output has. */
  commands: { sessionId: SessionId }
  /** The supervisor was told to shut down, so a client should not start another unasked. */
  goodbye: null
}

export const requestFrameSchema = z.object({
  id: z.string().min(1).max(128),
  method: z.string(),
  params: z.unknown().optional(),
})
export type RequestFrame = z.infer<typeof requestFrameSchema>

export type EventFrame = { [E in keyof Events]: { event: E; data: Events[E] } }[keyof Events]

export interface Answered<Result> {
  result: Result
  /** For a request that all machines answer: those that did not. */
  unanswered?: string[]
}

export type AnswerFrame =
  | ({ id: string } & Answered<unknown>)
  | { id: string | null; error: { code: ErrorCode; message: string; coded?: Coded; machine?: string } }

export type ServerFrame = EventFrame | AnswerFrame

/**
 * A frame from another machine, before its result or its data is looked into.
 * @public The schema's generator reads it by name.
 */
export type UncheckedFrame =
  | { id: string; result: unknown; error?: never; method?: never }
  | Extract<AnswerFrame, { error: unknown }>
  | { event: string; data: unknown }
