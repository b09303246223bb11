import { z } from 'zod'
import type { Problem } from './definitions'
import type { AgentId, SessionId } from './ids'
import { USAGE_SOURCES } from './insights'
import type { Range } from './search-text'
import type { Session } from './sessions'
import type { Entry } from './transcript'

/** `running` stands for every state of a session that has not ended. */
export const ARCHIVE_STATES = ['running', 'completed', 'denied', 'failed', 'stopped'] as const

/** A session must meet every condition given. `archive.facets` lists the values that occur. */
export const archiveFilterSchema = z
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
    source: z.enum(USAGE_SOURCES),
    hadDenials: z.boolean(),
    archived: z.boolean(),
  })
  .partial()
export type ArchiveFilter = z.infer<typeof archiveFilterSchema>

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
  /** As for its session. */
  machine: string | null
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

export type ImportProblem = Omit<Problem, 'severity'>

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
