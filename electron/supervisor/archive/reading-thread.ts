import { once } from 'node:events'
import { join } from 'node:path'
import { setImmediate, setTimeout as delay } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import type { SessionId } from '#shared/ids'
import type { Reports } from '../reports/reports'
import type { Batch } from '../store/imports'
import type { ArchiveHost, Job, Progress, TerminalState } from './import/protocol'
import type { Indexable } from '../store/search'
import type { Store } from '../store/store'
import type { Runs } from '../agents/runs'
import type { SettingsFile } from '../settings/settings'
import type { Indexer } from './indexer'

/** V8 would otherwise let a busy thread's heap grow far beyond what it holds. */
const LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 }
/** A live turn takes many exchanges with the supervisor, and each would otherwise wait behind a batch. */
const GIVE_WAY_MS = 30
/** For this long after a turn another is likely, so batches are written one at a time. */
const IN_USE_MS = 5000

export interface ReadingDependencies {
  store: Store
  reports: Reports
  programs: string
  indexer: Indexer
  runs: Runs
  settings: SettingsFile
  /** Tells clients that the archive's status has changed. */
  changed: () => void
}

export interface Listener {
  /** Runs in the batch's transaction. */
  written: (batch: Batch, added: { session: boolean; subagents: number }) => void
  progress?: (progress: Progress) => void
  states?: (states: Map<SessionId, TerminalState>) => void
}

/** Runs a job in a thread of its own and commits what it reads, until the job is done or `signal` aborts. */
export async function runReadingThread(
  { store, reports, programs, indexer, runs, settings }: ReadingDependencies,
  job: Job,
  signal: AbortSignal,
  listener: Listener,
): Promise<void> {
  if (signal.aborted) return
  /** Returns the batch's entries for the index, or null if the batch is stale. */
  const write = (batch: Batch): Indexable[] | null => {
    const previous = store.imports.cursor(batch.sessionId)
    if (store.agents.wasRunHere(batch.sourceId)) {
      // A fork's file is there, and may be read, a moment before Treeline learns that it is its own.
      if (previous) store.archive.delete(batch.sessionId)
      return []
    }
    if (signal.aborted || (previous?.token ?? null) !== batch.after) return null
    store.imports.writeSession(batch, previous)
    const subagents = store.imports.writeAgents(batch).filter(({ parentId }) => parentId).length
    const entries = store.imports.writeEntries(batch)
    store.imports.writeDenials(batch)
    store.requests.import(batch.sessionId, batch.requests, settings.current.models)
    listener.written(batch, { session: !previous, subagents })
    return entries
  }
  const commit = (batches: Batch[]): boolean[] =>
    store.transaction(() => {
      const written = batches.map(write)
      // Last, since many other statements make the index write out what it has gathered so far.
      store.search.add(written.flatMap((entries) => entries ?? []))
      return written.map((entries) => entries !== null)
    })
  let workedAt = -Infinity
  const noteWork = (): void => {
    workedAt = performance.now()
  }
  const isInUse = (): boolean => runs.all().length > 0 || performance.now() - workedAt < IN_USE_MS
  const host: ArchiveHost = {
    cursors: (ids) => Promise.resolve(ids.map((id) => store.imports.cursor(id))),
    deletedSize: (id) => Promise.resolve(store.imports.deletedSize(id)),
    exportedLines: (id) => reports.ofSession(id, 'exportedLines', id),
    async write(batches) {
      const outcomes: boolean[] = []
      while (batches.length > 0 && !signal.aborted) {
        await (runs.all().length > 0 ? delay(GIVE_WAY_MS) : setImmediate())
        const next = (): Batch[] => batches.splice(0, isInUse() ? 1 : Infinity)
        // A deleted session comes back under the same ids, so its old rows must be gone first.
        outcomes.push(
          ...(await indexer.whenCurrent(() => (store.erasures.deleteSome() ? [] : commit(next())))),
        )
      }
      return outcomes
    },
    progress: (progress) => Promise.resolve(listener.progress?.(progress)),
    states: (states) => Promise.resolve(signal.aborted ? undefined : listener.states?.(states)),
  }
  const thread = new Worker(join(programs, 'reader.js'), {
    workerData: job,
    resourceLimits: LIMITS,
  })
  createBirpc<object, ArchiveHost>(host, {
    post: (message: object) => thread.postMessage(message),
    on: (receive) => thread.on('message', receive),
  })
  signal.addEventListener('abort', () => void thread.terminate())
  runs.on('change', noteWork)
  await once(thread, 'exit').finally(() => runs.off('change', noteWork))
}
