import { z } from 'zod'
import { attachmentsSchema } from './attachments'
import type { AgentId, SessionId } from './ids'
import type { Range } from './search-text'
import { environmentSchema, messageSchema } from './session-options'
import type { Session } from './sessions'
import type { Entry } from './transcript'
import type { Usage } from './usage'

/** The archive's part of a `Session`. */
export interface ArchiveMetadata {
  /** The folder that it was started for. A worktree counts as its repository. */
  project: string
  /** First in the archive's list, and never archived or deleted by age. */
  pinned: boolean
  /** Its lead has finished or failed, and the user has yet to look. */
  unread: boolean
  /** Out of the live view and the inbox. An imported session starts so, unless it is watched. */
  archived: boolean
  /** It follows a file that Claude Code may still write, so its states are inferred from that file. */
  watched: boolean
  /** Null for a session of Treeline's own. Any other is read-only. */
  imported: Provenance | null
}

export interface Provenance {
  /** The transcript that it was copied from. */
  path: string
  /** Claude Code's id of the session whose history it starts with. */
  forkedFrom: string | null
  /** The part of its `usage` that was spent in that session. Subtract it when adding sessions up. */
  inheritedUsage: Usage
  /** What its summaries cost. Claude Code records that apart, and it is no part of `usage`. */
  compactionUsage: Usage
}

/** `running` stands for every state of a session that has not ended. */
export const ARCHIVE_STATES = ['running', 'completed', 'denied', 'failed', 'stopped'] as const

/** A session must meet every condition given. `archive.facets` lists the values that occur. */
const filterSchema = z
  .object({
    project: z.string(),
    /** Active at or after this time, in milliseconds since the epoch. */
    from: z.number(),
    /** Started at or before this time. */
    to: z.number(),
    state: z.enum(ARCHIVE_STATES),
    /** Any of its agents has this type. */
    agentType: z.string(),
    /** Any of its agents has this model. */
    model: z.string(),
    source: z.enum(['treeline', 'claude-code']),
    hadDenials: z.boolean(),
    archived: z.boolean(),
  })
  .partial()
export type ArchiveFilter = z.infer<typeof filterSchema>

export interface ArchivePage {
  /** Pinned ones first, then by last activity, newest first. Live sessions are listed too. */
  sessions: Session[]
  /** How many meet the filter, on all pages. */
  total: number
}

/** The values of each filter, with how many sessions have them, commonest first. */
export type Facets = Record<
  'project' | 'state' | 'agentType' | 'model' | 'source',
  { value: string; count: number }[]
>

export interface SearchHit {
  sessionId: SessionId
  sessionTitle: string
  agentId: AgentId
  agentType: string
  /** The entry to jump to: `transcript.read` with `before: seq + 1` ends on it. */
  seq: number
  /** `title` stands for a session that matches by its title, and has no entry among the hits. */
  kind: Entry['kind'] | 'title'
  at: number
  /** Plain text on one line. */
  snippet: string
  /** The matches within `snippet`. */
  highlights: Range[]
}

export interface ImportProblem {
  path: string
  line?: number
  message: string
}

/** An import so far, or in the end. The counts are of what it added. */
export interface ImportReport {
  path: string
  /** Both are 0 while it looks for files. */
  bytesDone: number
  bytesTotal: number
  /** New sessions. */
  sessions: number
  /** Sessions that were here already, and had grown. */
  updated: number
  /** Sessions that were here already, whole. */
  unchanged: number
  /** Subagents, forks and teammates. */
  agents: number
  messages: number
  denials: number
  /** The first 1,000. Progress events leave them out. */
  problems: ImportProblem[]
  problemCount: number
  cancelled: boolean
}

/** Also sent to every client as the event `archive`, whenever it changes. */
export interface ArchiveStatus {
  /** Where Claude Code keeps its transcripts: what is watched, and imported by default. It may not exist. */
  claudeFolder: string
  watching: boolean
  /** The import under way. */
  importing: ImportReport | null
}

export const EXPORT_FORMATS = ['jsonl', 'md'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

const id = z.string().trim().min(1, 'The id is empty.')
const path = z.string().min(1, 'The path is empty.')
const query = z.string().max(1000, 'The query is over the limit of 1,000 characters.')
const env = environmentSchema.optional()

export const ARCHIVE_QUERIES = {
  'archive.status': z.object({}),
  /** Which of these whole ids belong to no agent and no item, as those of a deleted session do. */
  'archive.unknownIds': z.object({ ids: z.array(id) }),
  'archive.list': z.object({
    filter: filterSchema.default({}),
    offset: z.number().int().nonnegative().default(0),
    limit: z.number().int().positive().max(500).default(50),
  }),
  'archive.facets': z.object({}),
  /** Titles, then entries, that hold every word and "quoted phrase", newest first. For more, raise the limit. */
  'archive.search': z.object({
    query,
    /** Only sessions that meet it. `from` and `to` apply to each entry's own time. */
    filter: filterSchema.default({}),
    limit: z.number().int().positive().max(1000).default(50),
  }),
  /** Any session, in the live view or not. */
  'sessions.get': z.object({ id }),
  /** Looks for a text, even inside words, in one agent's transcript. `findRanges` marks the same matches. */
  'transcript.find': z.object({ id, query }),
}

export const ARCHIVE_COMMANDS = {
  /** Renames, pins, marks, archives or restores. A running session of Treeline's own cannot be archived. */
  'sessions.update': z.object({
    id,
    title: z.string().trim().min(1, 'The title is empty.').optional(),
    pinned: z.boolean().optional(),
    unread: z.boolean().optional(),
    archived: z.boolean().optional(),
  }),
  /** For good, so confirm first. Refused while it runs. Worktrees and Claude Code's files stay. */
  'sessions.delete': z.object({ id }),
  /** Writes into `folder`, which is absolute or starts with ~, and is made if it is missing. */
  'sessions.export': z.object({
    id,
    folder: path,
    format: z.enum(EXPORT_FORMATS, { error: 'The format must be jsonl or md.' }).default('jsonl'),
  }),
  /**
   * "Continue in Treeline": a new session with an imported agent's conversation as its history and `text` as
   * its next message. `cwd` replaces the original folder, which may be gone. To resume a session of
   * Treeline's own, use `agents.send`, which also restores it.
   */
  'sessions.continue': z.object({
    id,
    text: messageSchema,
    attachments: attachmentsSchema.optional(),
    cwd: path.optional(),
    env,
  }),
  /** Imports a file or a folder, by default `claudeFolder`, and answers at the end. One runs at a time. */
  'import.run': z.object({ path: path.optional(), env }),
  /** What was imported so far stays, and the next import completes it. */
  'import.cancel': z.object({}),
  'watch.set': z.object({ on: z.boolean(), env }),
}

export interface ArchiveResults {
  'archive.status': ArchiveStatus
  'archive.unknownIds': string[]
  'archive.list': ArchivePage
  'archive.facets': Facets
  'archive.search': SearchHit[]
  'sessions.get': Session
  /** The `seq` of each entry that matches, in order. */
  'transcript.find': number[]
  'sessions.update': Session
  'sessions.delete': null
  /** Absolute paths, the lead's first. */
  'sessions.export': { files: string[] }
  /** The new session. */
  'sessions.continue': Session
  'import.run': ImportReport
  'import.cancel': null
  'watch.set': ArchiveStatus
}
