import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { createBirpc, type BirpcReturn } from 'birpc'
import type { SessionId } from '#shared/ids'
import type { DataFolder } from '../../client/data-folder'
import type { Period } from '../insights/usage'
import type { Backup } from '../store/erasure'
import type { Store } from '../store/store'
import type { ThreadFunctions } from './main'
import { queriesOf, type Queries } from './queries'

/** Up to these sizes, a query takes a few milliseconds, which is less than a thread takes to start. */
const SMALL = { entries: 1000, bytes: 2 * 1024 * 1024, spendRows: 2000 }
/** An open timeline asks again at each change, and the thread keeps what it has read. */
const IDLE_MS = 20_000

type Answer<Name extends keyof Queries> = Promise<ReturnType<Queries[Name]>>

interface Dependencies {
  store: Store
  folder: DataFolder
  programs: string
}

/** Runs each of the `Queries` where it holds nobody up: here if it is short, and otherwise in a thread. */
export class Reports {
  readonly #deps: Dependencies
  #here: Queries
  #thread: Thread | undefined
  #idle: NodeJS.Timeout | undefined
  /** The sessions whose outlines may be kept. */
  readonly #read = new Set<SessionId>()

  constructor(deps: Dependencies) {
    const { store } = (this.#deps = deps)
    this.#here = queriesOf(store)
    // An imported session comes back under the same ids after it is deleted.
    store.on('change', ({ sessionId, agentId }) => {
      if (!agentId && this.#read.has(sessionId) && !store.archive.find(sessionId)) void this.forget()
    })
  }

  ofSession<Name extends keyof Queries>(
    id: SessionId,
    name: Name,
    ...args: Parameters<Queries[Name]>
  ): Answer<Name> {
    this.#read.add(id)
    return this.#run(this.#deps.store.insights.isWithin(id, SMALL), name, args)
  }

  usage(period: Period): Answer<'usage'> {
    return this.#run(this.#deps.store.spending.isWithin(period.scope, SMALL.spendRows), 'usage', [period])
  }

  /** In a thread of its own, so that no query waits for it. */
  async eraseInBackup(backup: Backup, ids: readonly SessionId[]): Promise<void> {
    const thread = new Thread(this.#deps)
    await thread.calls.eraseInBackup(backup, ids).finally(() => thread.end())
  }

  /** Lets go of all that was read, and of the thread once it has answered. */
  async forget(): Promise<void> {
    const thread = this.#thread
    clearTimeout(this.#idle)
    this.#thread = undefined
    this.#here = queriesOf(this.#deps.store)
    this.#read.clear()
    await thread?.end()
  }

  async #run<Name extends keyof Queries>(isShort: boolean, name: Name, args: unknown[]): Answer<Name> {
    if (isShort) return Reflect.apply(this.#here[name], undefined, args) as Answer<Name>
    if (!this.#thread || this.#thread.calls.$closed) this.#thread = new Thread(this.#deps)
    clearTimeout(this.#idle)
    return this.#thread.calls.query(name, args).finally(() => {
      clearTimeout(this.#idle)
      this.#idle = setTimeout(() => void this.forget(), IDLE_MS).unref()
    }) as Answer<Name>
  }
}

class Thread {
  readonly calls: BirpcReturn<ThreadFunctions, object>
  readonly #ended: Promise<void>

  constructor({ programs, folder }: Dependencies) {
    const worker = new Worker(join(programs, 'reports.js'), {
      workerData: folder.database,
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    })
    this.calls = createBirpc<ThreadFunctions, object>(
      {},
      {
        post: (message: object) => worker.postMessage(message),
        on: (receive) => worker.on('message', receive),
        eventNames: ['end'],
        timeout: -1,
      },
    )
    worker.on('error', (error: Error) => this.calls.$close(error))
    this.#ended = new Promise((resolve) => worker.once('exit', () => resolve()))
  }

  /** It answers what it was asked before. */
  async end(): Promise<void> {
    if (!this.calls.$closed) await this.calls.end()
    await this.#ended
  }
}
