import { createHash } from 'node:crypto'
import type { ImportProblem } from '#shared/archive'
import type { SessionId, AgentId } from '#shared/ids'
import type { Batch, Cursor, ImportedEntry } from '../../store/imports'
import type { SessionFile } from '../session-files'

/** What a reading thread is started with. */
export interface Job {
  kind: 'import' | 'watch'
  path: string
}

export interface Progress {
  bytesDone: number
  bytesTotal: number
  /** Sessions found to be imported already, since the last report. */
  unchanged: number
  /** Since the last report. */
  problems: ImportProblem[]
}

/** What the process that runs a session is doing, since the time `at`. */
export interface TerminalState extends Pick<SessionFile, 'status' | 'waitingFor'> {
  at: number
  /** The calls that are known to be past their prompts and still running, each with its start. */
  started: ReadonlyMap<string, number>
}

/** What a reading thread asks of the supervisor, the database's only writer. */
export interface ArchiveHost {
  cursors(ids: SessionId[]): Promise<(Cursor | undefined)[]>
  /** The `bytes` of a session's cursor when it was deleted. */
  deletedSize(id: SessionId): Promise<number | undefined>
  /** How many lines each agent's stored entries take in an export. */
  exportedLines(id: SessionId): Promise<Record<string, number>>
  /** For each: false, with nothing written, if its session has changed since the batch before it. */
  write(batches: Batch[]): Promise<boolean[]>
  progress(progress: Progress): Promise<void>
  /** Every watched session that a process runs, whenever one of them has changed. */
  states(states: Map<SessionId, TerminalState>): Promise<void>
}

/** The bytes read and the problems found, whether or not they led to a batch. */
export interface ReadStats {
  bytes: number
  problems: ImportProblem[]
}

/** The fixed cost of writing a row, in characters. */
const ENTRY_WEIGHT = 500

/** An estimate of the work of writing the entries. */
export function weightOf(entries: readonly ImportedEntry[]): number {
  return entries.reduce((total, { body }) => total + body.length + ENTRY_WEIGHT, 0)
}

/** Ids are derived from the source, so importing it again gives the same ones without a lookup table. */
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
