import { z } from 'zod'
import {
  archiveFilterSchema,
  EXPORT_FORMATS,
  type ArchiveStatus,
  type ArchivePage,
  type Facets,
  type SearchHit,
  type ImportReport,
} from './archive'
import { attachmentsSchema, type Attachment } from './attachments'
import { buildSchema, launchSchema } from './builds'
import type { BackgroundCommand, Output } from './commands'
import type { Delivery, Patch } from './conflicts'
import {
  openTargetSchema,
  editableScopeSchema,
  FORM_KEYS,
  type DefinitionList,
  type DefinitionFile,
  type DefinitionPreview,
  type RuleFile,
} from './customising'
import type { ConfigReport } from './definitions'
import type { AgentId } from './ids'
import type { AlwaysAllow, Item } from './inbox'
import {
  MAX_USAGE_DAYS,
  USAGE_SOURCES,
  type UsageReport,
  type AgentSetup,
  type Inspection,
  type Timeline,
} from './insights'
import {
  checkCommandSchema,
  mergeChoicesSchema,
  type CheckResult,
  type MergeDefaults,
  type MergeResult,
} from './merging'
import { machineAddressSchema, type Machine } from './machines'
import { VERDICTS, type Decision } from './permissions'
import type {
  Status,
  AppInfo,
  KeyCheck,
  Overview,
  Page,
  Rows,
  PeerOverview,
  TranscriptPage,
  FolderListing,
} from './protocol'
import type { WorktreeOutcome, Changes } from './review'
import { REWIND_PARTS, type Checkpoint, type RewindPreview, type RewindResult } from './rewind'
import { pullChoicesSchema, type Feedback, type PullPlan, type PullRequest, type PullResult } from './pulls'
import type { RuntimeInfo } from './runtimes'
import {
  effortSchema,
  environmentSchema,
  EMPTY_PROMPT,
  messageTextSchema,
  newSessionSchema,
  permissionModeSchema,
  sessionOptionsSchema,
  messageSchema,
} from './session-options'
import type { Offer } from './offer'
import { MAX_WAIT_SECONDS, type Agent, type Session } from './sessions'
import { settingsPatchSchema, type SettingsReport } from './settings'
import { newTaskSchema, taskChangeSchema, type Task, type Team } from './teams'
import { hookInputSchema, type HookDecision, type HookPreview, type HookStatus } from './terminals'
import type { ComparedTry, PickResult } from './tries'
import type { Grant, TrustReview } from './trust'
import type { Cost, Spending } from './usage'
import { atMost, because } from './validation'

interface MethodSpec<Kind, Result, Schema> {
  kind: Kind
  params: Schema
  /** Never set. It only carries the type. */
  result?: Result
}

/** A method without parameters, unless it is given fields or a whole schema. */
interface MethodBuilder<Kind, Result> extends MethodSpec<Kind, Result, z.ZodType<object, object>> {
  takes: <Shape extends z.ZodRawShape>(fields: Shape) => MethodSpec<Kind, Result, z.ZodObject<Shape>>
  takesSchema: <Schema extends z.ZodType>(params: Schema) => MethodSpec<Kind, Result, Schema>
}

function method<Kind, Result>(kind: Kind): MethodBuilder<Kind, Result> {
  return {
    kind,
    params: z.object({}),
    takes: (fields) => ({ kind, params: z.object(fields) }),
    takesSchema: (params) => ({ kind, params }),
  }
}

/** Changes nothing. */
const query = <Result>(): MethodBuilder<'query', Result> => method('query')
/** Changes something. Sent again under the same request id, it acts only once. */
const command = <Result>(): MethodBuilder<'command', Result> => method('command')

/** A whole id or a unique prefix. Where an agent is wanted, a session's id means its lead, and vice versa. */
const id = z.string().trim().min(1, 'The id is empty.')
/** For an imported session. By default, the one that it came from. */
const runtime = z.string().optional()
const path = z.string().refine(Boolean, because('request.noPath'))
const cwd = path
/** The client's environment. Without one, the user's login shell supplies it. */
const env = environmentSchema.optional()
const page = { id, limit: z.number().int().positive().max(5000).default(200) }
/** How many of the finished sessions, latest first. By default, all. */
const finished = z.int().min(0).default(Number.MAX_SAFE_INTEGER)
/** The whole ids of sessions to give however old they are, if they are still live. */
const held = z.array(z.string()).default([])
const searchText = z.string().refine(atMost(1000), because('request.longQuery'))
const day = z.iso.date('A day is written YYYY-MM-DD.').optional()
/** A message that is still queued. The method is refused once the agent has read it. */
const pending = { id, messageId: z.number().int() }
/** `rules` replace those that the item offers. */
const alwaysAllowed = {
  id,
  rules: z
    .array(z.string().trim().max(20_000))
    .max(20)
    .refine((rules) => rules.length > 0, because('request.noRules'))
    .optional(),
}
/** Passed to the agent with a decision. */
const note = z
  .string()
  .trim()
  .refine(atMost(10_000), because('request.longNote'))
  .transform((text) => (text === '' ? undefined : text))
  .optional()
const draft = {
  cwd,
  text: z.string().refine(atMost(1024 * 1024), because('request.longDefinition')),
  changes: z.partialRecord(z.enum(FORM_KEYS), z.string()).default({}),
}
const machine = { name: z.string(), env }
const rule = {
  cwd,
  path,
  verdict: z.enum(VERDICTS),
  rule: z.string().trim().refine(Boolean, because('request.noRule')),
}

/** Every method of the protocol. Each group has its handlers in one file of `electron/supervisor/server/handlers`. */
export const METHODS = {
  status: query<Status>(),
  /** A client that will not tell its user of new items says so, and no terminal's prompt is held for it. */
  'overview.subscribe': query<Overview>().takes({ followsInbox: z.boolean().default(true), finished, held }),
  /** The next page, `before` the last one's `since`. It is as new as the last change that came before it. */
  'overview.page': query<Page>().takes({ before: z.int().min(0), finished }),
  /** One session with its fellow tries, in the same way. It leaves out those that are archived. */
  'overview.session': query<Rows>().takes({ id }),
  /** Lets a newer build take over as soon as that disturbs no agent. Any other build is ignored. */
  upgrade: command<{ isImminent: boolean }>().takes({ build: buildSchema, launch: launchSchema }),
  shutdown: command<null>(),
  'demo.start': command<{ url: string }>(),

  /** Newest first. */
  'sessions.list': query<Session[]>().takes({ all: z.boolean().optional() }),
  'sessions.tree': query<Agent[]>().takes({ id }),
  /** Answers once every one of them is settled, or with them as they are once the time is up. */
  'sessions.wait': query<Session[]>().takes({
    ids: z.array(id).min(1),
    timeoutSeconds: z.number().min(0).max(MAX_WAIT_SECONDS).optional(),
  }),
  /** Any session, in the live view or not. */
  'sessions.get': query<Session>().takes({ id }),
  'sessions.timeline': query<Timeline>().takes({ id }),
  'sessions.create': command<Session[]>().takes({
    sessions: z.array(newSessionSchema).min(1).max(1000),
    /** They are tries at one task: one group, each in a worktree of its own from the same commit. */
    asTries: z.boolean().default(false),
    env,
  }),
  'sessions.configure': command<Session>().takes({
    id,
    model: z.string().optional(),
    effort: effortSchema.nullable().optional(),
    permissionMode: permissionModeSchema.optional(),
  }),
  /** What the session's outside agent lets the user choose. Null until it has said, and for any other session. */
  'sessions.offer': query<Offer | null>().takes({ id }),
  /** Renames, pins, marks, archives or restores. A running session of Treeline's own cannot be archived. */
  'sessions.update': command<Session>().takes({
    id,
    title: z.string().trim().refine(Boolean, because('request.noTitle')).optional(),
    pinned: z.boolean().optional(),
    unread: z.boolean().optional(),
    archived: z.boolean().optional(),
  }),
  /** Permanent, so confirm first. Refused while it runs. Worktrees and Claude Code's files stay. */
  'sessions.delete': command<null>().takes({ id }),
  /** Creates `folder` (absolute, or starting with ~) if need be. Gives absolute paths, the lead's first. */
  'sessions.export': command<{ files: string[] }>().takes({
    id,
    folder: path,
    format: z.enum(EXPORT_FORMATS, { error: 'The format must be jsonl or md.' }).default('jsonl'),
  }),
  /**
   * "Continue in Treeline": a new session with an imported agent's conversation as its history and `text` as its
   * next message. `cwd` replaces the original folder, which may be gone. To resume a session of Treeline's own,
   * use `agents.send`, which also restores it. Gives the new session.
   */
  'sessions.continue': command<Session>().takes({
    id,
    text: messageSchema,
    attachments: attachmentsSchema.optional(),
    cwd: path.optional(),
    runtime,
    env,
  }),

  'agents.get': query<Agent>().takes({ id }),
  'agents.setup': query<AgentSetup>().takes({ id }),
  'agents.inspect': query<Inspection>().takes({ id }),
  /** `/fork DIRECTIVE` answers with the fork. `/compact` and a skill's name are commands too. */
  'agents.send': command<Agent>().takesSchema(
    z
      .object({ id, text: messageTextSchema, attachments: attachmentsSchema.default([]), env })
      .refine(({ text, attachments }) => text.trim() !== '' || attachments.length > 0, EMPTY_PROMPT),
  ),
  'agents.interrupt': command<Agent>().takes({ id }),
  'agents.stop': command<Agent>().takes({ id }),
  /** Gives the new agent. For an imported one that is the lead of a new session, started with `env` in `cwd`. */
  'agents.retry': command<Agent>().takes({ id, env, cwd: path.optional(), runtime }),
  'agents.background': command<Agent>().takes({ id }),
  /** An agent that has ended forgets its conversation. The transcript keeps it. */
  'agents.clear': command<null>().takes({ id }),

  /** A session's background commands, oldest first, with the last few that have ended. */
  'commands.list': query<BackgroundCommand[]>().takes({ id }),
  /** The same, and `commands` events from then on. A client follows one session's at a time. */
  'commands.subscribe': query<BackgroundCommand[]>().takes({ id }),
  'commands.output': query<Output>().takes({ id, commandId: id }),
  /** One command, or all of the session's. It answers with those that it stopped, once they are gone. */
  'commands.stop': command<BackgroundCommand[]>().takes({ id, commandId: id.optional() }),

  'transcript.read': query<TranscriptPage>().takes({ ...page, before: z.number().int().optional() }),
  /** With `after`, it gives every entry after that `seq`, whatever the limit. */
  'transcript.subscribe': query<TranscriptPage>().takes({ ...page, after: z.number().int().optional() }),
  'transcript.unsubscribe': query<null>().takes({ id }),
  /**
   * Looks for a text, even inside words, in one agent's transcript. `findRanges` marks the same matches. Gives
   * the `seq` of each entry that matches, in order.
   */
  'transcript.find': query<number[]>().takes({ id, query: searchText }),

  /** What the user has written to an agent, newest first. */
  'messages.recent': query<string[]>().takes({ id }),
  /** The files of a pending message. */
  'messages.attachments': query<Attachment[]>().takes(pending),
  'messages.withdraw': command<null>().takes(pending),
  'messages.resend': command<null>().takes(pending),
  /** Answers a question or a plan with the message's words, in place of delivering it. */
  'messages.answer': command<Item>().takes({ ...pending, itemId: id }),

  /** Oldest first, one before each message of the user's. */
  'checkpoints.list': query<Checkpoint[]>().takes({ id }),
  'checkpoints.preview': query<RewindPreview>().takes({ id, checkpoint: id }),
  /** What going back would do to one file of the preview. Null if that is too long to show. */
  'checkpoints.diff': query<string | null>().takes({ id, checkpoint: id, path }),
  /** With `shown`, the digest of a preview, it is refused with `conflict` if the files to change are others now. */
  'checkpoints.rewind': command<RewindResult>().takes({
    id,
    checkpoint: id,
    only: z
      .enum([...REWIND_PARTS, 'both'], { error: 'The part must be files, conversation or both.' })
      .optional(),
    shown: z.string().optional(),
    /** Files and folders to leave as they are, and skipped ones to restore all the same. */
    keep: z.array(path).max(1000).optional(),
    overwrite: z.array(path).max(1000).optional(),
  }),
  /** Back to a checkpoint, by default the first. A path is absolute, or relative to the session's folder. */
  'checkpoints.revertFiles': command<RewindResult>().takes({
    id,
    paths: z.array(path).min(1).max(100),
    checkpoint: id.optional(),
  }),
  /** Takes the edit of one of the agent's calls out of its file. */
  'checkpoints.revertEdit': command<RewindResult>().takes({ id, callId: z.string() }),

  'team.get': query<Team>().takes(page),
  'team.addTask': command<Task>().takes({ ...newTaskSchema.shape, id }),
  'team.updateTask': command<Task>().takes({ ...taskChangeSchema.shape, id }),

  /** `sessions` narrows it to those whose ids start so. */
  'inbox.list': query<Item[]>().takes({ sessions: z.array(z.string()).optional() }),
  'inbox.proposeAlways': query<AlwaysAllow>().takes(alwaysAllowed),
  /** Resuming from a pause lends the key in `env` to the sessions that lack a good one. */
  'inbox.allow': command<Item>().takes({
    id,
    scope: z.enum(['once', 'session']).default('once'),
    /** Runs a command in the sandbox. */
    sandboxed: z.boolean().default(false),
    note,
    env,
  }),
  /** Gives a session what `env`, or else the login shell, has now for the variables that it lacks. */
  'inbox.allowWithEnvironment': command<Item>().takes({ id, env }),
  /** `trust` lets it trust the project if need be. `only` limits it to the items that the user was shown. */
  'inbox.allowAlways': command<AlwaysAllow>().takes({
    ...alwaysAllowed,
    trust: z.boolean().default(false),
    /** As for `folders.trust`. */
    shown: z.string().optional(),
    only: z.array(z.string()).optional(),
    note,
  }),
  'inbox.deny': command<Item>().takes({ id, note }),
  /** One answer per question, in order, or a single one for all. For a plan, what to change. */
  'inbox.answer': command<Item>().takes({
    id,
    answers: z.array(z.string().trim().refine(Boolean, because('request.noAnswer'))).min(1),
  }),

  /** Checks a typed key against the API, and keeps it in the OS keychain. */
  'key.save': command<AppInfo>().takes({
    /** Left out to give the present key a workspace. */
    key: z.string().trim().refine(Boolean, because('key.empty')).optional(),
    workspace: z.string().trim().optional(),
    /** Keeps it without asking the API. */
    unchecked: z.boolean().optional(),
  }),
  /** Lends the key and base URL in a client's environment to sessions started from the window. */
  'key.offer': command<AppInfo>().takes({ env: environmentSchema }),
  /** Tries the key that a new session would use, or gives null without one. A command, since it sends the key. */
  'key.check': command<KeyCheck | null>().takes({ env: environmentSchema, cwd: z.string().optional() }),
  /** Forgets a key that was typed. One in the environment takes over. */
  'key.remove': command<null>(),

  /** Without `versions` it answers sooner, since it need not start each program. */
  'runtimes.list': query<RuntimeInfo[]>().takes({ env, versions: z.boolean().default(true) }),
  /** Fetches the agent's adapter with npm, unless it is there already. */
  'runtimes.install': command<RuntimeInfo>().takes({ name: z.string(), env }),
  /** What keeps an outside agent from starting in a folder until that is trusted. */
  'runtimes.awaitingTrust': query<Grant[]>().takes({ name: z.string(), cwd }),

  'archive.status': query<ArchiveStatus>(),
  /** Which of these whole ids belong to no agent and no item, as those of a deleted session do. */
  'archive.unknownIds': query<string[]>().takes({ ids: z.array(id) }),
  'archive.list': query<ArchivePage>().takes({
    filter: archiveFilterSchema.default({}),
    offset: z.number().int().nonnegative().default(0),
    limit: z.number().int().positive().max(500).default(50),
  }),
  'archive.facets': query<Facets>(),
  /** Titles, then entries, that hold every word and "quoted phrase", newest first. For more, raise the limit. */
  'archive.search': query<SearchHit[]>().takes({
    query: searchText,
    /** Only sessions that meet it. `from` and `to` apply to each entry's own time. */
    filter: archiveFilterSchema.default({}),
    limit: z.number().int().positive().max(1000).default(50),
  }),
  /** Imports a file or a folder, by default `claudeFolder`, and answers at the end. One runs at a time. */
  'import.run': command<ImportReport>().takes({ path: path.optional(), env }),
  /** What was imported so far stays, and the next import completes it. */
  'import.cancel': command<null>(),
  'watch.set': command<ArchiveStatus>().takes({ on: z.boolean(), env }),

  /** Whether Claude Code is connected, and what connecting or disconnecting would change. */
  'terminals.preview': query<HookPreview>().takes({ env }),
  /** Also turns watching on. With `shown`, it is refused unless that is the file to change. */
  'terminals.connect': command<HookStatus>().takes({ env, shown: path.optional() }),
  'terminals.disconnect': command<HookStatus>().takes({ env, shown: path.optional() }),
  /** The hook's call. It waits, and its item lasts only as long. Null leaves the prompt to the terminal. */
  'terminals.ask': query<HookDecision | null>().takes({
    input: hookInputSchema,
    askedAt: z.number(),
    project: path.optional(),
  }),
  'terminals.handBack': command<Item>().takes({ id }),

  /** Local days, both ends included. A missing end follows from `days`, which is 30 and ends today unless given. */
  'usage.report': query<UsageReport>().takes({
    since: day,
    until: day,
    days: z.number().int().min(1).max(MAX_USAGE_DAYS).optional(),
    source: z.enum(USAGE_SOURCES).optional(),
    /** Lists every session, and not just the dearest ten. */
    allSessions: z.boolean().optional(),
  }),
  /** What Treeline's own sessions have spent since a time. */
  'usage.since': query<Cost>().takes({ at: z.number() }),
  'spending.pause': command<Spending>().takes({ paused: z.boolean() }),

  'pulls.plan': query<PullPlan>().takes({ id, env }),
  /** Commits what is uncommitted in a worktree, pushes the branch, and opens a pull request unless one is open. */
  'pulls.open': command<PullResult>().takes({ id, env, ...pullChoicesSchema.shape }),
  /** Asks GitHub, unless the branch was never pushed or its pull request has ended. */
  'pulls.get': query<PullRequest | null>().takes({ id, env }),
  /** The same for each live session that has not been looked at lately. The overview gets the results. */
  'pulls.refresh': query<null>(),
  'pulls.feedback': query<Feedback[]>().takes({ id, env }),

  /** Of the worktree that the agent works in, or else of its checkout. */
  'changes.list': query<Changes>().takes({ id }),
  /** Gives a unified diff, or null if it has more than `MAX_DIFF_LINES` lines. */
  'changes.diff': query<string | null>().takes({ id, path, oldPath: path.optional() }),
  /** Merges, keeps or discards the work, and removes the folder. A merge is refused if it would not go into `target`. */
  'worktrees.finish': command<WorktreeOutcome>().takes({
    id,
    action: z.enum(['merge', 'keep', 'discard'], { error: 'The action must be merge, keep or discard.' }),
    target: z.string().optional(),
  }),
  /** Stops the git work on the agent's worktree, and answers once that is finished or undone. */
  'worktrees.cancel': command<null>().takes({ id }),
  /** Runs `check`, or the project's, on the work as it stands, and lands nothing. Null if there is no check. */
  'worktrees.check': command<CheckResult | null>().takes({ id, check: checkCommandSchema.optional() }),

  'merges.defaults': query<MergeDefaults>().takes({ id }),
  /** Queues the agents' worktrees in this order, and answers at once with their owners. `Agent.merge` follows each. */
  'merges.start': command<AgentId[]>().takes({
    ...mergeChoicesSchema.shape,
    ids: z.array(id).min(1).max(500),
    env,
  }),
  'merges.wait': query<MergeResult>().takes({ id }),
  /** What the check has printed so far, or the output of the check or hook that failed. */
  'merges.output': query<string>().takes({ id }),
  /** Hands the agent the conflict or the output, and queues the merge again once it has finished. */
  'merges.fix': command<null>().takes({ id }),
  'merges.cancel': command<null>().takes({ id }),
  /** Moves those that still wait to the end of the queue, in this order. */
  'merges.reorder': command<null>().takes({ ids: z.array(id).min(1).max(500) }),
  /** Forgets entries that have ended. */
  'merges.dismiss': command<null>().takes({ ids: z.array(id) }),

  /** Every try of the session's group, in order. */
  'tries.compare': query<ComparedTry[]>().takes({ id }),
  /** Merges this try, and only then discards and archives the others. While one runs, it needs `stopOthers`. */
  'tries.pick': command<PickResult>().takes({
    ...mergeChoicesSchema.shape,
    id,
    stopOthers: z.boolean().default(false),
    env,
  }),

  /** The changes as one patch, with the conflicts as they are now. */
  'patch.get': query<Patch>().takes({ id }),
  /** Compares every worktree again, and answers once its agent's `conflicts` are up to date. */
  'conflicts.refresh': query<null>(),
  /** Messages both sides of each conflict of the agent and those below it, unless they were told of it already. */
  'conflicts.tell': command<Delivery[]>().takes({ id }),

  'folders.list': query<FolderListing>().takes({ path: z.string() }),
  /** The paths in a folder that fit a few typed letters best. Git's ignored files are left out. */
  'folders.findFiles': query<string[]>().takes({ path: z.string().min(1), query: searchText }),
  /** Whether a running session works in the repository of this folder, and a worktree could be made there. */
  'folders.busy': query<boolean>().takes({ path }),
  /** The projects of the live view's sessions, latest first. */
  'folders.recent': query<string[]>(),
  /** Starts the program on this machine, even for a folder on another. */
  'folders.open': command<null>().takes({ path, target: openTargetSchema, machine: z.string().nullish() }),
  /** With `shown`, the digest of a `trust.review`, it is refused with `conflict` if that no longer holds. */
  'folders.trust': command<{ folder: string; trusted: boolean }>().takes({
    path,
    trusted: z.boolean().default(true),
    shown: z.string().optional(),
  }),
  'trust.list': query<string[]>(),
  'trust.review': query<TrustReview>().takes({ path }),
  /** Takes a folder as `trust.list` gives it, whether or not it still exists. */
  'trust.revoke': command<null>().takes({ path }),

  'machines.list': query<Machine[]>(),
  /** The hosts in the user's SSH config. */
  'machines.hosts': query<string[]>(),
  /** Refused unless the login works. `env` is for ssh, and is not sent on. */
  'machines.add': command<Machine>().takes({ ...machineAddressSchema.shape, env }),
  /** Tries now, and starts a supervisor there if need be. */
  'machines.connect': command<Machine>().takes(machine),
  'machines.install': command<Machine>().takes(machine),
  /** Gives those that remain. Its sessions go on. */
  'machines.remove': command<Machine[]>().takes({ name: z.string() }),

  /** For another machine's supervisor. `open` are the items that it holds, and it is told if they have closed. */
  'peer.subscribe': query<PeerOverview>().takes({
    since: z.object({ run: z.string(), seq: z.number(), open: z.array(z.string()) }).optional(),
    held,
  }),
  'peer.follow': query<null>().takes({ followsInbox: z.boolean() }),
  'peer.find': query<'whole' | 'prefix' | 'none'>().takes({ id }),
  'peer.export': query<{ path: string; text: string }[]>().takes({ id, format: z.enum(EXPORT_FORMATS) }),

  'settings.get': query<SettingsReport>(),
  'settings.update': command<SettingsReport>().takes({ patch: settingsPatchSchema }),
  'config.inspect': query<ConfigReport>().takes({ options: sessionOptionsSchema, env }),
  'permissions.check': query<Decision & { reason: string }>().takes({
    tool: z.string().min(1),
    input: z.record(z.string(), z.unknown()),
    options: sessionOptionsSchema,
    env,
  }),
  'permissions.listRules': query<RuleFile[]>().takes({ cwd }),
  'permissions.addRule': command<null>().takes(rule),
  'permissions.removeRule': command<null>().takes(rule),

  'definitions.list': query<DefinitionList>().takes({ cwd }),
  /** A built-in has no file, and goes by its name. */
  'definitions.read': query<DefinitionFile>().takesSchema(
    z.union([z.object({ cwd, path }), z.object({ cwd, builtIn: z.string() })]),
  ),
  'definitions.preview': query<DefinitionPreview>().takes(draft),
  'definitions.create': command<{ path: string }>().takes({ ...draft, scope: editableScopeSchema }),
  /** Refused with `conflict` unless the file is still at `version`, as is a deletion. */
  'definitions.update': command<DefinitionFile>().takes({ ...draft, path, version: z.string() }),
  'definitions.delete': command<null>().takes({ cwd, path, version: z.string() }),
}

export type Method = keyof typeof METHODS
export type Query = { [M in Method]: (typeof METHODS)[M]['kind'] extends 'query' ? M : never }[Method]
/** Any request may name the `machine` that it is for, or null for this one alone. An id finds its own. */
export type Params<M extends Method> = z.input<(typeof METHODS)[M]['params']> & { machine?: string | null }
export type CheckedParams<M extends Method> = z.output<(typeof METHODS)[M]['params']>
export type Results = { [M in Method]: Required<(typeof METHODS)[M]>['result'] }
