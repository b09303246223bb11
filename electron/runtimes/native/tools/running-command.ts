import { setTimeout as delay } from 'node:timers/promises'
import { tail } from '#shared/text'
import { BoundedOutput } from '../../../platform/processes/bounded-output'
import { LocalAddresses } from '../../../platform/processes/local-addresses'
import { spawnGroup, type ProcessGroup } from '../../../platform/processes/process-group'
import { readReports, reportingArguments } from '../../../platform/processes/shell'
import type { LiveOutput } from '../../live-output'
import type { ContainedCommand, ToolContext } from './tool'

const LAST_CHARS = 4000
/** For the last words of a shell whose output stays open. */
const DRAIN_MS = 50
/** `&` as an operator, or a program that starts another in a session of its own. */
const DETACHES = /(?<![&<>|])&(?![&>])|\bsetsid\b/

interface ShellExit {
  exitCode: number
  /** Processes that it started go on. */
  leftRunning: boolean
}

/** One command of an agent's, from its start in the foreground until the last of its processes is gone. */
export class RunningCommand {
  readonly command: string
  readonly live: LiveOutput
  readonly startedAt = Date.now()
  /** Settles when its shell has exited. */
  readonly exited: Promise<ShellExit>
  /** Settles when nothing of it runs, with the sandbox's note on what that blocked. */
  readonly finished: Promise<{ exitCode: number; note: string | undefined }>
  /** Where its shell was at the end, if it got there. */
  folder: string | undefined
  /** The end of its plain output. */
  last = ''
  isStopped = false
  readonly #group: ProcessGroup
  readonly #contained: ContainedCommand | undefined
  readonly #addresses = new LocalAddresses()
  #text = ''
  #sink = (text: string): void => void (this.#text += text)

  static async start(
    command: string,
    { cwd, env, sandbox }: Pick<ToolContext, 'cwd' | 'env' | 'sandbox'>,
    live: LiveOutput,
  ): Promise<RunningCommand> {
    const args = reportingArguments(command, { staysForLeftovers: !!sandbox && process.platform === 'linux' })
    const plain = { program: 'bash', args, cwd, env }
    const contained = await sandbox?.contain(plain)
    const launch = contained ?? plain
    const left = Promise.withResolvers<number>()
    const group = await spawnGroup(launch.program, launch.args, {
      cwd: launch.cwd,
      env: launch.env,
      leftovers: { onLeft: left.resolve, searchesAll: DETACHES.test(command) },
    }).catch(async (error: unknown) => {
      await contained?.ended({ exitCode: null, output: '' })
      throw error
    })
    return new RunningCommand(command, group, live, left, contained)
  }

  private constructor(
    command: string,
    group: ProcessGroup,
    live: LiveOutput,
    left: PromiseWithResolvers<number>,
    contained: ContainedCommand | undefined,
  ) {
    this.command = command
    this.live = live
    this.#group = group
    this.#contained = contained
    contained?.onPortMoved(() => void live.flush())
    const output = new BoundedOutput((text) => {
      this.last = tail(this.last + text, LAST_CHARS)
      this.#addresses.read(text)
      this.#sink(text)
    })
    const onText = (text: string): void => {
      output.append(text)
      live.write(text)
    }
    group.stdout.setEncoding('utf8').on('data', onText)
    readReports(group.stderr, { onText, onFolder: (folder) => (this.folder = folder), onLeft: left.resolve })

    this.finished = group.finished.then(async (exitCode) => {
      output.end()
      const note = await contained?.ended({ exitCode: this.isStopped ? null : exitCode, output: this.last })
      return { exitCode, note }
    })
    this.exited = Promise.race([
      this.finished.then(({ exitCode }) => ({ exitCode, leftRunning: false })),
      left.promise.then((exitCode) => delay(DRAIN_MS, { exitCode, leftRunning: true })),
    ])
  }

  /** The local addresses that it has printed, as a browser reaches them. */
  get addresses(): string[] {
    return this.#addresses.all.map((address) => {
      const url = new URL(address)
      if (this.#contained && url.port) url.port = String(this.#contained.hostPortOf(Number(url.port)))
      return url.href
    })
  }

  /** Its plain output, until that is passed on. */
  get text(): string {
    return this.#text
  }

  /** Passes on its plain output, so far and from now on, and no longer holds it. */
  passTextTo(sink: (text: string) => void): void {
    sink(this.#text)
    this.#text = ''
    this.#sink = sink
  }

  async stop(): RunningCommand['finished'] {
    this.isStopped = true
    await this.#group.end()
    return this.finished
  }
}
