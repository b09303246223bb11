import { fork, type ChildProcess } from 'node:child_process'
import { join } from 'node:path'
import { createBirpc, type BirpcReturn } from 'birpc'
import type { Logger } from 'pino'
import { TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { keepErrorCodes } from '../../platform/ipc'
import { hangSecondsIn, watchForHang } from '../../platform/processes/hang-watch'
import { ProcessRecords } from '../../platform/processes/process-records'
import type { DataFolder } from '../../client/data-folder'
import { processEnvironment } from '../../client/launch'
import type { SupervisorApi, WorkerApi } from '../../worker/protocol'
import type { Environments } from '../credentials/environments'

/** How long a worker may take to end its agents' processes before it is killed. */
const EXIT_GRACE_MS = 10_000

/** What every unanswered call to a worker rejects with when that worker dies. */
export class WorkerLost extends TreelineError {}

interface Dependencies {
  folder: DataFolder
  environments: Environments
  log: Logger
}

/** One worker process, and the sessions that are placed on it. */
export class WorkerProcess {
  readonly api: BirpcReturn<WorkerApi, SupervisorApi>
  /** The leads and teammates placed here, with the session of each. */
  readonly roots = new Map<AgentId, SessionId>()
  /** False from its exit on, while what it left behind is still being ended. */
  isAlive = true
  readonly #exited: Promise<void>
  readonly #child: ChildProcess

  /** `onExit` is called after its child processes are gone, and before its pending calls reject. */
  constructor(services: SupervisorApi, { folder, environments, log }: Dependencies, onExit: () => void) {
    const env = environments.own
    const { child, mark } = new ProcessRecords(folder.processes).start((marked) =>
      fork(join(import.meta.dirname, 'worker.js'), [folder.processes], {
        env: { ...processEnvironment(env), ...marked },
        detached: true,
        serialization: 'advanced',
        stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      }),
    )
    this.#child = child
    child.stderr?.setEncoding('utf8').on('data', (text: string) => log.warn({ worker: child.pid }, text))
    this.api = createBirpc<WorkerApi, SupervisorApi>(services, {
      // A failed send means that the worker is gone, which its exit reports.
      post: (message: object) => child.send(message, () => undefined),
      on: (receive) => child.on('message', receive),
      timeout: -1,
      ...keepErrorCodes,
    })
    let hang: string | undefined
    const stopWatching = watchForHang(this.api.ping, hangSecondsIn(env), (how) => {
      hang = how
      child.kill('SIGKILL')
    })
    this.#exited = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => resolve(hang ?? signal ?? `exit code ${String(code)}`))
      child.on('error', ({ message }) => resolve(message))
    }).then(async (how) => {
      this.isAlive = false
      stopWatching()
      log.info({ worker: child.pid, how }, 'worker ended')
      await new ProcessRecords(folder.processes, mark).endAll()
      onExit()
      this.api.$close(new WorkerLost('internal', coded('failure.workerEnded', { how })))
    })
  }

  get pid(): number {
    return this.#child.pid ?? 0
  }

  /** Closing the channel tells the worker to shut down. */
  async stop(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect()
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_GRACE_MS)
    await this.#exited
    clearTimeout(timer)
  }
}
