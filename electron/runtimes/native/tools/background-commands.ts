import { randomBytes } from 'node:crypto'
import { mkdir, open } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { finished } from 'node:stream/promises'
import { codedOf } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded, joined, verbatim, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { withoutRedrawing } from '../../../platform/processes/bounded-output'
import type { SessionHost } from '../../host'
import type { CommandChoice } from '../../runtime'
import type { RunningCommand } from './running-command'

/** The ways in which a shell is told that a process is meant to outlive it. */
const LASTS = /\b(?:nohup|disown|setsid)\b/

type Host = Pick<SessionHost, 'commandsChanged' | 'commandProgress' | 'outputSaved' | 'tell'>

export interface Adopted {
  taskId: string
  outputFile: string
}

/** One agent's view of its session's background commands. */
export interface OwnCommands {
  /** Takes over a command. It is listed before anything is awaited, so that no stop can miss it. */
  adopt: (running: RunningCommand, outputFolder: string) => Promise<Adopted>
  /** False if the agent has no such command running. */
  stop: (taskId: string) => Promise<boolean>
}

interface Task {
  ownerId: AgentId
  running: RunningCommand
  /** Settles when the task is no longer listed. */
  removed: Promise<void>
}

/** The commands that a session's agents have left running. An agent can stop only its own. */
export class BackgroundCommands {
  readonly #host: Host
  readonly #tasks = new Map<string, Task>()

  constructor(host: Host) {
    this.#host = host
  }

  forOwner(ownerId: AgentId): OwnCommands {
    return {
      adopt: (running, outputFolder) => this.#adopt(ownerId, running, outputFolder),
      stop: async (id) => {
        const isOwn = this.#tasks.get(id)?.ownerId === ownerId
        await this.stop(ownerId, { id })
        return isOwn
      },
    }
  }

  async stop(ownerId: AgentId, choice: CommandChoice): Promise<void> {
    const isChosen = (id: string, { command }: RunningCommand): boolean =>
      typeof choice === 'object' ? choice.id === id : choice === 'all' || !LASTS.test(command)
    const chosen = [...this.#tasks].filter(
      ([id, task]) => task.ownerId === ownerId && isChosen(id, task.running),
    )
    await Promise.all(chosen.map(([, task]) => end(task)))
  }

  async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.#tasks.values(), end))
  }

  async #adopt(ownerId: AgentId, running: RunningCommand, outputFolder: string): Promise<Adopted> {
    const taskId = `bash-${randomBytes(4).toString('hex')}`
    const outputFile = join(outputFolder, `${taskId}.txt`)
    const saving = saveOutput(running, outputFile)
    let exitCode: number | null = null
    const report = async (): Promise<void> => {
      const [ending, { leftRunning }] = await Promise.all([running.finished, running.exited])
      // The exit code of a process whose shell has gone is not known.
      if (!running.isStopped && !leftRunning) exitCode = ending.exitCode
      const [saved] = await Promise.all([saving.then((file) => file.saved), running.live.flush()])
      void this.#host.outputSaved(ownerId, outputFile)
      if (exitCode !== null) void this.#host.tell(ownerId, exitReport(taskId, running, ending, saved))
    }
    // A failure to open the file is thrown below.
    const removed = report()
      .catch(() => undefined)
      .then(() => {
        running.live.close()
        this.#tasks.delete(taskId)
        this.#announce(ownerId)
      })
    this.#tasks.set(taskId, { ownerId, running, removed })
    this.#announce(ownerId)
    running.live.redirect((patch) =>
      this.#host.commandProgress(ownerId, taskId, { patch, addresses: running.addresses, exitCode }),
    )
    await saving
    return { taskId, outputFile }
  }

  #announce(ownerId: AgentId): void {
    const owned = [...this.#tasks].filter(([, task]) => task.ownerId === ownerId)
    void this.#host.commandsChanged(
      ownerId,
      owned.map(([id, { running }]) => ({ id, command: running.command, startedAt: running.startedAt })),
    )
  }
}

/** It resolves once the file is open. `saved` says, at the command's end, where its output is or why it was lost. */
async function saveOutput(running: RunningCommand, path: string): Promise<{ saved: Promise<Coded> }> {
  await mkdir(dirname(path), { recursive: true })
  const file = (await open(path, 'wx', 0o600)).createWriteStream()
  const saved = finished(file).then(
    () => coded('told.outputSaved', { path }),
    (error: unknown) => coded('told.outputLost', { cause: codedOf(error) }),
  )
  running.passTextTo((text) => file.write(text))
  void Promise.allSettled([running.finished]).then(() => file.end())
  return { saved }
}

async function end({ running, removed }: Task): Promise<void> {
  await Promise.allSettled([running.stop(), removed])
}

function exitReport(
  id: string,
  { command, last }: RunningCommand,
  { exitCode, note }: Awaited<RunningCommand['finished']>,
  saved: Coded,
): Coded {
  const printed =
    last.trim() === ''
      ? coded('told.noOutput')
      : coded('told.output', { saved, last: withoutRedrawing(last.trimEnd()) })
  const exited = coded('told.exited', { exitCode: String(exitCode), printed })
  const report = note ? joined([exited, verbatim(note)], '\n\n') : exited
  return coded('told.commandEnded', { id, command: oneLine(command, 200), report })
}
