import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import type { Batch } from '../../archive/import/batch'
import type { ArchiveHost, Job, Progress } from '../../archive/import/protocol'
import type { Store } from '../../store/store'
import type { Runs } from '../agents/runs'
import type { Indexer } from './indexer'

/** V8 would otherwise let a busy thread's heap grow far beyond what it holds. */
const LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 }
/** A live turn takes many exchanges with the supervisor, and each would otherwise wait behind a batch. */
const GIVE_WAY_MS = 30

export interface Listener {
  /** Runs in the batch's transaction. */
  written: (batch: Batch, added: { session: boolean; subagents: number }) => void
  progress?: (progress: Progress) => void
}

/** Runs a job in a thread of its own and commits what it reads, until the job is done or `signal` aborts. */
export async function runReadingThread(
  { store, indexer, runs }: { store: Store; indexer: Indexer; runs: Runs },
  job: Job,
  signal: AbortSignal,
  listener: Listener,
): Promise<void> {
  if (signal.aborted) return
  const write = (batch: Batch): boolean => {
    const previous = store.imports.cursor(batch.sessionId)
    if (signal.aborted || (previous?.token ?? null) !== batch.after) return false
    store.imports.writeSession(batch, previous)
    const subagents = store.imports.writeAgents(batch).filter(({ parentId }) => parentId).length
    store.search.add(store.imports.writeEntries(batch))
    store.imports.writeDenials(batch)
    store.imports.writeCharges(batch)
    listener.written(batch, { session: !previous, subagents })
    return true
  }
  const host: ArchiveHost = {
    cursors: (ids) => Promise.resolve(ids.map((id) => store.imports.cursor(id))),
    async write(batch) {
      if (runs.all().length > 0) await delay(GIVE_WAY_MS)
      return indexer.whenCurrent(() => store.transaction(() => write(batch)))
    },
    progress: (progress) => Promise.resolve(listener.progress?.(progress)),
  }
  const thread = new Worker(join(import.meta.dirname, 'reader.js'), {
    workerData: job,
    resourceLimits: LIMITS,
  })
  createBirpc<object, ArchiveHost>(host, {
    post: (message: object) => {
      thread.postMessage(message)
    },
    on: (receive) => thread.on('message', receive),
  })
  signal.addEventListener('abort', () => void thread.terminate())
  await once(thread, 'exit')
}
