import { createHash } from 'node:crypto'
import type { ImportProblem, Provenance } from '#shared/archive'
import type { AgentId, SessionId } from '#shared/ids'
import type { ItemOf } from '#shared/inbox'
import type { Agent } from '#shared/sessions'
import type { AgentRecord } from '../../store/agents'
import type { ImportedRequest } from '../../store/requests'

/** How far a session's files have been copied. It is committed with what was copied. */
export interface Cursor {
  /** New with every batch, so that a reader notices when another has been at the session. */
  token: string
  /** Lines read, by the file's key. */
  lines: Record<string, number>
  /** The files' sizes and times when they were last read to their ends. */
  fingerprint: string | null
  /** The files' size, all told. It and `opening` are absent before format 5. */
  bytes?: number
  /** That of the lead's file. */
  opening?: string
  /** Its requests come from an export's list of them. */
  isItemized?: boolean
  /** The title that the files give. A session that has another was renamed. */
  title: string
}

export interface ImportedAgent
  extends
    Pick<
      Agent,
      'id' | 'parentId' | 'callId' | 'retryOf' | 'depth' | 'kind' | 'type' | 'name' | 'description'
    >,
    Pick<AgentRecord, 'color' | 'model' | 'background' | 'cwd' | 'result' | 'contextTokens'>,
    Pick<AgentRecord, 'createdAt' | 'updatedAt' | 'endedAt'> {
  /** Never `active`, which would earn it a run. One that seems to be at work is `waiting`. */
  phase: Exclude<AgentRecord['phase'], 'active'>
  task: string
}

/** Serialised and split into search terms already, which spares the supervisor that work. */
export interface ImportedEntry {
  agentId: AgentId
  at: number
  body: string
  terms: string
}

export type ImportedDenial = Pick<
  ItemOf<'denial'>,
  'agentId' | 'callId' | 'tool' | 'input' | 'reason' | 'cause' | 'status' | 'createdAt'
>

/** One transaction's worth of a session. The session is consistent after each, if not yet complete. */
export interface Batch {
  sessionId: SessionId
  sourceId: string
  leadId: AgentId
  cwd: string
  provenance: Pick<Provenance, 'path' | 'forkedFrom'>
  /** The token of the cursor that it follows on from, or null if the session is new. */
  after: string | null
  cursor: Cursor
  /** Those that are new or have changed, parents first. */
  agents: ImportedAgent[]
  entries: ImportedEntry[]
  denials: ImportedDenial[]
  /** Denials that were imported before, and that a later export shows as settled. */
  settled: ImportedDenial[]
  /** They may be in the archive already. */
  requests: ImportedRequest[]
}

/** What reading has come across, whether or not it gave a batch. */
export interface Tally {
  bytes: number
  problems: ImportProblem[]
}

/** What writing a row costs, however short, as a number of characters. */
const ENTRY_WEIGHT = 500

/** A measure of the work that it takes to write them. */
export function weightOf(entries: readonly ImportedEntry[]): number {
  return entries.reduce((total, { body }) => total + body.length + ENTRY_WEIGHT, 0)
}

/** The same source always gives the same ids, so no table has to pair them. */
function derivedId(...parts: string[]): string {
  const hex = createHash('sha256').update(JSON.stringify(parts)).digest('hex')
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5')
}

export function sessionIdOf(sourceId: string): SessionId {
  return derivedId(sourceId) as SessionId
}

export function agentIdOf(sourceId: string, key: string): AgentId {
  return derivedId(sourceId, key) as AgentId
}
