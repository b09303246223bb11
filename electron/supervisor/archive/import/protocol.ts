import type { ImportProblem } from '#shared/archive'
import type { SessionId } from '#shared/ids'
import type { Batch, Cursor } from '../../store/imports'

/** What a reading thread is started with. */
export interface Job {
  kind: 'import' | 'watch'
  path: string
}

export interface Progress {
  bytesDone: number
  bytesTotal: number
  /** Sessions found whole in the archive, since the last word of progress. */
  unchanged: number
  /** Those since the last word of progress. */
  problems: ImportProblem[]
}

/** What a reading thread asks of the supervisor, which alone writes. */
export interface ArchiveHost {
  cursors(ids: SessionId[]): Promise<(Cursor | undefined)[]>
  /** The `bytes` of a session's cursor when it was deleted. */
  deletedSize(id: SessionId): Promise<number | undefined>
  /** How many lines each agent's stored entries take in an export. */
  exportedLines(id: SessionId): Promise<Record<string, number>>
  /** For each: false, with nothing written, if its session has changed since the batch before it. */
  write(batches: Batch[]): Promise<boolean[]>
  progress(progress: Progress): Promise<void>
}
