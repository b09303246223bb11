import { fork, type ChildProcess } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { join } from 'node:path'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../../client/data-folder'
import { processEnvironment } from '../../client/launch'
import type { Credentials } from '../credentials/credentials'
import type { Environments } from '../credentials/environments'
import { exportState, type HandoverState } from './handover-state'

/** After this many crashes in a row, the next client starts the supervisor, and can show the user why it fails. */
const MAX_REVIVALS = 3
const STEADY_AFTER_MS = 60_000
const RESTART_MS = 1000
/** A keeper does little but wait. */
const LEAST_MEMORY = ['--jitless', '--max-semi-space-size=1']

export interface KeeperStart {
  pid: number
  env: Environment
  root: string
  revivals: number
  inheritance: HandoverState
}

export type KeeperMessage =
  | { kind: 'keys'; keys: HandoverState['keys'] }
  | { kind: 'session'; id: string; env: Environment | undefined }
  | { kind: 'pong' }

interface Dependencies {
  folder: DataFolder
  environments: Environments
  credentials: Credentials
}

/**
 * The supervisor's side of the keeper (`keeper-main.ts`). It keeps one running, and tells it whatever must
 * survive a crash without touching the disk. It emits `started` for each keeper.
 */
export class Keeper extends EventEmitter<{ started: [pid: number] }> {
  readonly #deps: Dependencies
  /** How often in a row a keeper has had to start the supervisor. */
  #revivals: number
  #child: ChildProcess | undefined
  #timer: NodeJS.Timeout | undefined
  #hasNewKeys = false

  constructor(deps: Dependencies, revivals: number) {
    super()
    this.#deps = deps
    this.#revivals = revivals
    deps.environments.on('change', (id, env) => this.#send({ kind: 'session', id, env }))
    deps.credentials.on('change', () => {
      // One message covers a whole batch of new sessions.
      if (!this.#hasNewKeys) queueMicrotask(this.#sendKeys)
      this.#hasNewKeys = true
    })
  }

  start(): void {
    if (this.#revivals < MAX_REVIVALS) this.#spawn()
    if (this.#revivals === 0) return
    this.#timer = setTimeout(() => {
      this.#revivals = 0
      this.dismiss()
      this.#spawn()
    }, STEADY_AFTER_MS)
  }

  dismiss(): void {
    clearTimeout(this.#timer)
    this.#child?.kill('SIGKILL')
    this.#child = undefined
  }

  #spawn(): void {
    const { environments, folder } = this.#deps
    const child = fork(join(import.meta.dirname, 'keeper.js'), {
      env: processEnvironment(environments.own),
      execArgv: LEAST_MEMORY,
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    })
    this.#child = child
    child.on('message', () => this.#send({ kind: 'pong' }))
    // If the keeper cannot start, a crashed supervisor is restarted by the next client.
    child.on('error', () => undefined)
    child.once('exit', () => {
      setTimeout(() => {
        if (this.#child === child) this.#spawn()
      }, RESTART_MS)
    })
    const [env, revivals, inheritance] = [environments.own, this.#revivals, exportState(this.#deps)]
    this.#send({ pid: process.pid, env, root: folder.root, revivals, inheritance })
    if (child.pid) this.emit('started', child.pid)
  }

  readonly #sendKeys = (): void => {
    this.#hasNewKeys = false
    this.#send({ kind: 'keys', keys: this.#deps.credentials.exportState() })
  }

  #send(message: KeeperStart | KeeperMessage): void {
    if (this.#child?.connected) this.#child.send(message, () => undefined)
  }
}
