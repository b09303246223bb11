import { fork, type ChildProcess } from 'node:child_process'
import { join } from 'node:path'
import { createBirpc, type BirpcReturn } from 'birpc'
import type { Logger } from 'pino'
import type { AgentId, SessionId } from '#shared/ids'
import type { Environment } from '#shared/session-options'
import type { SupervisorApi, WorkerApi } from '../../worker/protocol'

/** How long a worker may take to end its agents' processes before it is killed. */
const EXIT_GRACE_MS = 10_000

/** What every unanswered call to a worker rejects with when that worker dies. */
export class WorkerLost extends Error {}

/** One worker process, and the sessions that are placed on it. */
export class WorkerProcess {
  readonly api: BirpcReturn<WorkerApi, SupervisorApi>
  /** The leads and teammates placed here, with the session of each. */
  readonly roots = new Map<AgentId, SessionId>()
  readonly #exited: Promise<void>
  readonly #child: ChildProcess

  /** `onExit` comes before its calls reject, so that nobody tries the same worker again. */
  constructor(services: SupervisorApi, env: Environment, log: Logger, onExit: () => void) {
    // The SDK reads these on its own. A worker serves many sessions, and each brings its own.
    const own = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('ANTHROPIC_')))
    const child = fork(join(import.meta.dirname, 'worker.js'), {
      env: own,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    })
    this.#child = child
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      log.warn({ worker: child.pid }, text)
    })
    this.api = createBirpc<WorkerApi, SupervisorApi>(services, {
      // A failed send means that the worker is gone, which its exit reports.
      post: (message: object) => child.send(message, () => undefined),
      on: (receive) => child.on('message', receive),
      timeout: -1,
    })
    this.#exited = new Promise<string>((resolve) => {
      child.once('exit', (code, signal) => {
        resolve(signal ?? `exit code ${String(code)}`)
      })
      child.on('error', ({ message }) => {
        resolve(message)
      })
    }).then((how) => {
      log.info({ worker: child.pid, how }, 'worker ended')
      onExit()
      this.api.$close(new WorkerLost(`The worker process ended (${how}).`))
    })
  }

  get pid(): number {
    return this.#child.pid ?? 0
  }

  /** A worker takes the end of its channel as the word to wind up. */
  async stop(): Promise<void> {
    if (this.#child.connected) this.#child.disconnect()
    const timer = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_GRACE_MS)
    await this.#exited
    clearTimeout(timer)
  }
}
