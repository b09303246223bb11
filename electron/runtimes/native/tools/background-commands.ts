import { randomBytes } from 'node:crypto'
import { mkdir, open } from 'node:fs/promises'
import { join } from 'node:path'
import { finished } from 'node:stream/promises'
import { codedOf } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded, joined, verbatim, type Coded } from '#shared/language/coded'
import { oneLine, tail } from '#shared/text'
import { BoundedOutput } from '../../../platform/processes/bounded-output'
import { spawnGroup, type ProcessGroup } from '../../../platform/processes/process-group'
import { bashArguments, leftoverNote } from '../../../platform/processes/shell'
import type { ToolContext } from './tool'

const REPORTED_CHARS = 4000

interface Listener {
  onChange: (ownerId: AgentId, runningCount: number) => void
  /** For a command that ends by itself. It comes before the `onChange` that stops counting it. */
  onExit: (ownerId: AgentId, report: Coded) => void
  /** For every command, once its output is complete. */
  onSaved: (ownerId: AgentId, outputFile: string) => void
}

type StartOptions = Pick<ToolContext, 'cwd' | 'env' | 'outputFolder'>

/** One agent's view of its session's background commands. */
export interface OwnCommands {
  start: (command: string, options: StartOptions) => Promise<{ taskId: string; outputFile: string }>
  /** False if the agent has no such command running. */
  stop: (taskId: string) => Promise<boolean>
}

interface Task {
  ownerId: AgentId
  isStopped: boolean
  /** `report` says how it ended, in words for the model. */
  started: Promise<{ end: ProcessGroup['end']; report: Promise<Coded> }>
  /** Settles when the task is no longer listed. */
  removed: Promise<void>
}

/** The commands that a session's agents have left running. An agent can stop only its own. */
export class BackgroundCommands {
  readonly #listener: Listener
  readonly #tasks = new Map<string, Task>()

  constructor(listener: Listener) {
    this.#listener = listener
  }

  get size(): number {
    return this.#tasks.size
  }

  forOwner(ownerId: AgentId): OwnCommands {
    return {
      start: (command, options) => this.#start(ownerId, command, options),
      stop: (taskId) => this.stop(ownerId, taskId),
    }
  }

  async stop(ownerId: AgentId, taskId: string): Promise<boolean> {
    const task = this.#tasks.get(taskId)
    if (task?.ownerId !== ownerId) return false
    task.isStopped = true
    await (await task.started.catch(() => undefined))?.end()
    await task.removed
    return true
  }

  async stopAll(ownerId?: AgentId): Promise<void> {
    await Promise.all(Array.from(this.#tasks, ([id, task]) => this.stop(ownerId ?? task.ownerId, id)))
  }

  async #start(ownerId: AgentId, command: string, options: StartOptions): ReturnType<OwnCommands['start']> {
    const taskId = `bash-${randomBytes(4).toString('hex')}`
    const outputFile = join(options.outputFolder, `${taskId}.txt`)
    const started = launch(command, options, outputFile)
    const removed = started
      .then(async ({ report }) => {
        const text = coded('told.commandEnded', {
          id: taskId,
          command: oneLine(command, 200),
          report: await report,
        })
        this.#listener.onSaved(ownerId, outputFile)
        if (!task.isStopped) this.#listener.onExit(ownerId, text)
      })
      // A failure to start is thrown below.
      .catch(() => undefined)
      .then(() => {
        this.#tasks.delete(taskId)
        this.#announce(ownerId)
      })
    // Listed before it has started, so that a stop in between still finds it.
    const task: Task = { ownerId, isStopped: false, started, removed }
    this.#tasks.set(taskId, task)
    this.#announce(ownerId)
    await started
    return { taskId, outputFile }
  }

  #announce(ownerId: AgentId): void {
    const owned = [...this.#tasks.values()].filter((task) => task.ownerId === ownerId)
    this.#listener.onChange(ownerId, owned.length)
  }
}

async function launch(command: string, options: StartOptions, outputFile: string): Task['started'] {
  const args = bashArguments(command)
  await mkdir(options.outputFolder, { recursive: true })
  const file = (await open(outputFile, 'wx', 0o600)).createWriteStream()
  const saved = finished(file).then(
    () => coded('told.outputSaved', { path: outputFile }),
    (error: unknown) => coded('told.outputLost', { cause: codedOf(error) }),
  )
  const running: string[] = []
  const onEnding = (names: string[]): void => void running.push(...names)
  const group = await spawnGroup('bash', args, { ...options, onEnding }).catch((error: unknown) => {
    file.end()
    throw error
  })

  let last = ''
  const output = new BoundedOutput((text) => {
    file.write(text)
    last = tail(last + text, REPORTED_CHARS)
  })
  output.read(group.stdout)
  output.read(group.stderr)
  const report = group.finished.then(async (exitCode) => {
    output.end()
    file.end()
    const printed =
      last.trim() === ''
        ? coded('told.noOutput')
        : coded('told.output', { saved: await saved, last: last.trimEnd() })
    const exited = coded('told.exited', { exitCode: String(exitCode), printed })
    const leftovers = leftoverNote(command, running)
    return leftovers ? joined([exited, verbatim(leftovers)], '\n\n') : exited
  })
  return { end: group.end, report }
}
