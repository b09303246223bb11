import type { ImportProblem } from '#shared/archive'
import type { SessionId } from '#shared/ids'
import type { ModelTable } from '#shared/models'
import type { Batch, Cursor } from './batch'

/** What a reading thread is started with. */
export interface Job {
  kind: 'import' | 'watch'
  path: string
  models: ModelTable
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
  /** False, with nothing written, if the session has changed since the batch before it. */
  write(batch: Batch): Promise<boolean>
  progress(progress: Progress): Promise<void>
}
