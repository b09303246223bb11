import { randomBytes } from 'node:crypto'
import { createWriteStream, mkdirSync, openSync } from 'node:fs'
import { join } from 'node:path'
import { finished } from 'node:stream/promises'
import { codedOf } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded, joined, verbatim, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import type { SessionHost } from '../../host'
import type { CommandChoice } from '../../runtime'
import type { RunningCommand } from './running-command'

/** The ways in which a shell is told that a process is meant to outlive it. */
const LASTS = /\b(?:nohup|disown|setsid)\b/

type Host = Pick<SessionHost, 'commandsChanged' | 'commandProgress' | 'outputSaved' | 'tell'>

/** One agent's view of its session's background commands. */
export interface OwnCommands {
  /** Takes over a command. It is listed within the call, so that no stop can miss it. */
  adopt: (running: RunningCommand, outputFolder: string) => { taskId: string; outputFile: string }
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
      stop: async (id) => (await this.stop(ownerId, { id })) > 0,
    }
  }

  /** Gives how many it stopped. */
  async stop(ownerId: AgentId, choice: CommandChoice): Promise<number> {
    const isChosen = (id: string, { command }: RunningCommand): boolean =>
      typeof choice === 'object' ? choice.id === id : choice === 'all' || !LASTS.test(command)
    const chosen = [...this.#tasks].filter(
      ([id, task]) => task.ownerId === ownerId && isChosen(id, task.running),
    )
    await Promise.all(chosen.map(([, task]) => end(task)))
    return chosen.length
  }

  async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.#tasks.values(), end))
  }

  #adopt(ownerId: AgentId, running: RunningCommand, outputFolder: string): ReturnType<OwnCommands['adopt']> {
    const taskId = `bash-${randomBytes(4).toString('hex')}`
    const outputFile = join(outputFolder, `${taskId}.txt`)
    mkdirSync(outputFolder, { recursive: true })
    const file = createWriteStream(outputFile, { fd: openSync(outputFile, 'wx', 0o600) })
    const saved = finished(file).then(
      () => coded('told.outputSaved', { path: outputFile }),
      (error: unknown) => coded('told.outputLost', { cause: codedOf(error) }),
    )
    running.passTextTo((text) => file.write(text))

    let exitCode: number | null = null
    const report = async (): Promise<void> => {
      const [ending, { leftRunning }] = await Promise.all([running.finished, running.exited]).finally(() =>
        file.end(),
      )
      // Nobody is told the exit code of a process whose shell has gone.
      if (!running.isStopped && !leftRunning) exitCode = ending.exitCode
      const [where] = await Promise.all([saved, running.live.flush()])
      void this.#host.outputSaved(ownerId, outputFile)
      if (exitCode !== null) void this.#host.tell(ownerId, exitReport(taskId, running, ending, where))
    }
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
      this.#host.commandProgress(ownerId, taskId, { patch, addresses: running.addresses.all, exitCode }),
    )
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
    last.trim() === '' ? coded('told.noOutput') : coded('told.output', { saved, last: last.trimEnd() })
  const exited = coded('told.exited', { exitCode: String(exitCode), printed })
  const report = note ? joined([exited, verbatim(note)], '\n\n') : exited
  return coded('told.commandEnded', { id, command: oneLine(command, 200), report })
}
