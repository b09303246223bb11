import { z } from 'zod'
import { ARCHIVE_COMMANDS, ARCHIVE_QUERIES, type ArchiveResults, type ArchiveStatus } from './archive'
import { attachmentsSchema } from './attachments'
import { buildSchema, launchSchema, type Build, type PendingUpgrade } from './builds'
import { COMPOSER_COMMANDS, COMPOSER_QUERIES, type ComposerResults, type PendingMessage } from './composer'
import { CUSTOMISING_COMMANDS, CUSTOMISING_QUERIES, type CustomisingResults } from './customising'
import type { ConfigReport } from './definitions'
import type { ErrorCode } from './errors'
import type { AgentId, SessionId } from './ids'
import type { Coded } from './language/coded'
import type { AlwaysAllow, Item } from './inbox'
import { INSIGHT_QUERIES, type InsightResults } from './insights'
import type { ModelTable } from './models'
import type { Decision } from './permissions'
import { REVIEW_COMMANDS, REVIEW_QUERIES, type ReviewResults } from './review'
import {
  effortSchema,
  environmentSchema,
  EMPTY_PROMPT,
  messageTextSchema,
  newSessionSchema,
  permissionModeSchema,
  sessionOptionsSchema,
} from './session-options'
import type { Agent, Session } from './sessions'
import { newTaskSchema, taskChangeSchema, type Task, type Team } from './teams'
import type { Draft, Entry } from './transcript'
import type { Spending } from './usage'

export const MAX_FRAME_BYTES = 32 * 1024 * 1024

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
}

/** Everything in the live view, as of change number `seq`. Lists are oldest first; items are the open ones. */
export interface Overview {
  seq: number
  app: AppInfo
  sessions: Session[]
  agents: Agent[]
  items: Item[]
}

/** The new versions of whatever changed, resolved items included. A gap in `seq` calls for a new overview. */
export type Change = Omit<Overview, 'app'> & {
  app?: AppInfo
  /** Sessions that changed and are out of the live view, or have just left it, with their agents and items. */
  archived?: SessionId[]
  deleted?: SessionId[]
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
  /** The supervisor was told to shut down, so a client should not start another unasked. */
  goodbye: null
}

/** A whole id or a unique prefix. Where an agent is wanted, a session's id means its lead, and vice versa. */
const id = z.string().trim().min(1, 'The id is empty.')
const target = z.object({ id })
/** `rules` take the place of those that the item offers. */
const alwaysAllowed = target.extend({
  rules: z.array(z.string().trim().max(20_000)).min(1, 'There is no rule to save.').max(20).optional(),
})
const none = z.object({})
/** The client's environment. Without one, the user's login shell supplies it. */
const env = environmentSchema.optional()
/** Words for the agent, to go with a decision. */
const note = z
  .string()
  .trim()
  .max(10_000, 'A note may have up to 10,000 characters.')
  .transform((text) => (text === '' ? undefined : text))
  .optional()
const page = { id, limit: z.number().int().positive().max(5000).default(200) }

/** Methods that only look. */
const QUERIES = {
  ...ARCHIVE_QUERIES,
  ...COMPOSER_QUERIES,
  ...CUSTOMISING_QUERIES,
  ...INSIGHT_QUERIES,
  ...REVIEW_QUERIES,
  status: none,
  'overview.subscribe': none,
  'sessions.list': z.object({ all: z.boolean().optional() }),
  'sessions.tree': target,
  'sessions.wait': z.object({ ids: z.array(id).min(1) }),
  'agents.get': target,
  'transcript.read': z.object({ ...page, before: z.number().int().optional() }),
  'transcript.subscribe': z.object(page),
  'transcript.unsubscribe': target,
  'team.get': z.object(page),
  'inbox.list': none,
  'inbox.proposeAlways': alwaysAllowed,
  'folders.list': z.object({ path: z.string() }),
  'config.inspect': z.object({ options: sessionOptionsSchema, env }),
  'permissions.check': z.object({
    tool: z.string().min(1),
    input: z.record(z.string(), z.unknown()),
    options: sessionOptionsSchema,
    env,
  }),
}

/** Methods that change something. Sent again under the same request id, one acts only once. */
const COMMANDS = {
  ...ARCHIVE_COMMANDS,
  ...COMPOSER_COMMANDS,
  ...CUSTOMISING_COMMANDS,
  ...REVIEW_COMMANDS,
  'sessions.create': z.object({ sessions: z.array(newSessionSchema).min(1).max(1000), env }),
  'sessions.configure': z.object({
    id,
    model: z.string().optional(),
    effort: effortSchema.nullable().optional(),
    permissionMode: permissionModeSchema.optional(),
  }),
  /** `/fork DIRECTIVE` answers with the fork. `/compact` and a skill's name are commands too. */
  'agents.send': z
    .object({ id, text: messageTextSchema, attachments: attachmentsSchema.default([]), env })
    .refine(({ text, attachments }) => text.trim() !== '' || attachments.length > 0, EMPTY_PROMPT),
  'agents.interrupt': target,
  'agents.stop': target,
  /** For an imported agent it starts a new session, with `env` and in `cwd` if given, and answers with its lead. */
  'agents.retry': z.object({ id, env, cwd: z.string().min(1, 'The path is empty.').optional() }),
  'agents.background': target,
  'team.addTask': newTaskSchema.extend({ id }),
  'team.updateTask': taskChangeSchema.extend({ id }),
  /** Resuming from a pause lends the key in `env` to the sessions that lack a good one. */
  'inbox.allow': z.object({ id, scope: z.enum(['once', 'session']).default('once'), note, env }),
  /** Gives a session what `env`, or else the login shell, has now for the variables that it lacks. */
  'inbox.allowWithEnvironment': z.object({ id, env }),
  /** `trust` lets it trust the project if need be. `only` keeps it to the items that the user was shown. */
  'inbox.allowAlways': alwaysAllowed.extend({
    trust: z.boolean().default(false),
    /** As for `folders.trust`. */
    shown: z.string().optional(),
    only: z.array(z.string()).optional(),
    note,
  }),
  'inbox.deny': z.object({ id, note }),
  /** One answer per question, in order, or a single one for all, each taken word for word. For a plan, what to change. */
  'inbox.answer': z.object({ id, answers: z.array(z.string().trim().min(1, 'The answer is empty.')).min(1) }),
  'spending.pause': z.object({ paused: z.boolean() }),
  /** Checks a typed key against the API, and keeps it in the OS keychain. */
  'key.save': z.object({
    /** Left out to give the present key a workspace. */
    key: z.string().trim().min(1, 'The key is empty.').optional(),
    workspace: z.string().trim().optional(),
    /** Keeps it without asking the API. */
    unchecked: z.boolean().optional(),
  }),
  /** Lends the key and base URL in a client's environment to sessions started from the window. */
  'key.offer': z.object({ env: environmentSchema }),
  /** Tries the key and base URL that a new session would use. It is no query, since it sends the key out. */
  'key.check': z.object({ env: environmentSchema, cwd: z.string().optional() }),
  'demo.start': none,
  /** Has a newer build take over as soon as that disturbs no agent. Any other build is ignored. */
  upgrade: z.object({ build: buildSchema, launch: launchSchema }),
  shutdown: none,
}

export const METHODS = { ...QUERIES, ...COMMANDS }
export type Query = keyof typeof QUERIES
export type Command = keyof typeof COMMANDS
export type Method = Query | Command
export type Params<M extends Method> = z.input<(typeof METHODS)[M]>
export type CheckedParams<M extends Method> = z.output<(typeof METHODS)[M]>

export function isCommand(method: Method): boolean {
  return method in COMMANDS
}

/** The methods that have a file of their own, here and in the supervisor. */
export type FeatureResults = ArchiveResults &
  ComposerResults &
  CustomisingResults &
  InsightResults &
  ReviewResults

export interface Results extends FeatureResults {
  status: Status
  'overview.subscribe': Overview
  /** Newest first. */
  'sessions.list': Session[]
  'sessions.tree': Agent[]
  /** Answers once every one of them is settled. */
  'sessions.wait': Session[]
  'sessions.create': Session[]
  'sessions.configure': Session
  'agents.get': Agent
  'agents.send': Agent
  'agents.interrupt': Agent
  'agents.stop': Agent
  /** The new agent. */
  'agents.retry': Agent
  'agents.background': Agent
  'transcript.read': TranscriptPage
  'transcript.subscribe': TranscriptPage
  'transcript.unsubscribe': null
  'team.get': Team
  'team.addTask': Task
  'team.updateTask': Task
  'inbox.list': Item[]
  'inbox.allow': Item
  'inbox.allowWithEnvironment': Item
  'inbox.proposeAlways': AlwaysAllow
  'inbox.allowAlways': AlwaysAllow
  'spending.pause': Spending
  'inbox.deny': Item
  'inbox.answer': Item
  'folders.list': FolderListing
  'config.inspect': ConfigReport
  'permissions.check': Decision
  'key.save': AppInfo
  'key.offer': AppInfo
  /** Null without a key. */
  'key.check': KeyCheck | null
  'demo.start': { url: string }
  upgrade: { isImminent: boolean }
  shutdown: null
}

export const requestFrameSchema = z.object({
  id: z.string().min(1).max(128),
  method: z.string(),
  params: z.unknown().optional(),
})
export type RequestFrame = z.infer<typeof requestFrameSchema>

export type EventFrame = { [E in keyof Events]: { event: E; data: Events[E] } }[keyof Events]

export type ServerFrame =
  | EventFrame
  | { id: string; result: unknown }
  | { id: string | null; error: { code: ErrorCode; message: string; coded?: Coded } }
