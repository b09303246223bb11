import { EventEmitter, once } from 'node:events'
import { join } from 'node:path'
import type { Logger } from 'pino'
import { isNewer, type Build, type PendingUpgrade } from '#shared/builds'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../../client/data-folder'
import { startSupervisorProcess, type Launch } from '../../client/launch'
import type { Lifecycle } from '../agents/lifecycle'
import type { Run, Runs } from '../agents/runs'
import type { Watch } from '../agents/watch'
import { isAtRest } from '../workers/suspects'
import type { HandoverState } from './handover-state'

const CHECK_MS = 100
/**
 * How long agents are held while one is still busy. After that they continue until that one has finished, so a
 * call that never ends holds them only once. The limit doubles each time, since with many agents one is always
 * busy.
 */
const FIRST_HOLD_MS = 5000

export interface Successor {
  build: Build
  launch: Launch
}

interface Dependencies {
  runs: Runs
  watch: Watch
  lifecycle: Lifecycle
}

/**
 * Finds a moment at which a newer build can take over: no reply streaming, no call or background command
 * running. It holds agents before their next request to bring that about, and emits `due` in that very tick.
 */
export class Handover extends EventEmitter<{ due: [Successor]; release: [] }> {
  /** A build that would not start. It is not tried again. */
  failedBuild: Build | undefined
  /** Whether a client's command, such as a merge, is under way. */
  isServing = (): boolean => false
  readonly #deps: Dependencies
  #successor: Successor | undefined
  #timer: NodeJS.Timeout | undefined
  #holdLimitMs = FIRST_HOLD_MS
  #holdingSince: number | undefined
  /** The runs that outlasted the last hold, until they come to their next request. */
  #stragglers = new Set<Run>()

  constructor(deps: Dependencies) {
    super()
    this.setMaxListeners(0)
    this.#deps = deps
  }

  get isRequested(): boolean {
    return this.#successor !== undefined
  }

  get pending(): PendingUpgrade | null {
    if (!this.#successor) return null
    const { hasCommands, commandOwners } = this.#deps.runs
    const awaited = hasCommands ? commandOwners : this.#busyRuns().map(({ agent }) => agent)
    return {
      build: this.#successor.build,
      waitsFor: hasCommands ? 'background-commands' : 'agents',
      sessions: [...new Set(awaited.map(({ sessionId }) => sessionId))],
    }
  }

  /** Returns whether the handover can happen at once. */
  request(successor: Successor): boolean {
    const known = [this.failedBuild, this.#successor?.build]
    if (known.some((build) => build && !isNewer(successor.build, build))) return false
    this.#successor = successor
    this.#timer ??= setInterval(this.#check, CHECK_MS)
    this.#holdIfWorthwhile()
    return !this.#deps.runs.hasCommands && this.#busyRuns().length === 0
  }

  /** What a run must wait for before it asks the model for its next reply, if anything. */
  holdOnRequest(run: Run): Promise<unknown> | undefined {
    if (!this.#successor) return undefined
    this.#stragglers.delete(run)
    this.#holdIfWorthwhile()
    if (this.#holdingSince === undefined) return undefined
    const released = once(this, 'release', { signal: run.signal })
    return this.#deps.runs.holding(run, { state: 'queued', doing: { kind: 'awaiting-upgrade' } }, released)
  }

  stop(): void {
    clearInterval(this.#timer)
    this.#timer = undefined
  }

  /** Lets the agents go on, until a client asks again. */
  cancel(): void {
    this.stop()
    this.#successor = undefined
    this.#release([])
  }

  readonly #check = (): void => {
    const busy = this.#busyRuns()
    const { hasCommands } = this.#deps.runs
    if (this.#successor && busy.length === 0 && !hasCommands && !this.isServing()) {
      this.stop()
      this.emit('due', this.#successor)
      return
    }
    this.#stragglers = new Set(busy.filter((run) => this.#stragglers.has(run)))
    this.#holdIfWorthwhile()
    if (this.#holdingSince === undefined) return
    if (hasCommands) {
      this.#release([])
    } else if (performance.now() - this.#holdingSince > this.#holdLimitMs) {
      this.#holdLimitMs *= 2
      this.#release(busy)
    }
  }

  #release(stragglers: Run[]): void {
    this.#holdingSince = undefined
    this.#stragglers = new Set(stragglers)
    this.emit('release')
  }

  #holdIfWorthwhile(): void {
    if (this.#stragglers.size > 0 || this.#deps.runs.hasCommands || this.isServing()) return
    this.#holdingSince ??= performance.now()
  }

  #busyRuns(): Run[] {
    const { runs, watch, lifecycle } = this.#deps
    return runs
      .all()
      .filter((run) => !isAtRest(run, watch) || lifecycle.runningCalls(run.agent.id).length > 0)
  }
}

/** Starts the newer build, or this one again if that fails. The data folder's lock must be free. */
export async function startSuccessor(
  { build, launch }: Successor,
  state: HandoverState,
  { folder, env }: { folder: DataFolder; env: Environment },
  log: Logger,
): Promise<void> {
  const report = await startSupervisorProcess(launch, folder, { inheritance: state })
  if (report.outcome === 'ready' || report.outcome === 'taken') return
  log.error({ build, report }, 'the newer build did not start')
  const own = { node: process.execPath, script: join(import.meta.dirname, 'supervisor.js'), env }
  await startSupervisorProcess(own, folder, { inheritance: { ...state, failedBuild: build } })
}
