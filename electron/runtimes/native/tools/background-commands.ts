import { randomBytes } from 'node:crypto'
import { mkdir, open } from 'node:fs/promises'
import { join } from 'node:path'
import { finished } from 'node:stream/promises'
import { messageOf } from '#shared/errors'
import { oneLine, tail } from '#shared/text'
import { BoundedOutput } from '../../../platform/processes/bounded-output'
import { spawnGroup, type ProcessGroup } from '../../../platform/processes/process-group'
import { bashArguments, leftoverNote } from '../../../platform/processes/shell'
import type { ToolContext } from './tool'

const REPORTED_CHARS = 4000

interface Listener<Owner> {
  onChange: (ownerId: Owner, runningCount: number) => void
  /** For a command that ends by itself. It comes before the `onChange` that stops counting it. */
  onExit: (ownerId: Owner, text: string) => void
  /** For one that was stopped, once its output is complete. */
  onStop: (ownerId: Owner, outputFile: string) => void
}

type Place = Pick<ToolContext, 'cwd' | 'env' | 'outputFolder'>

/** One agent's view of its session's background commands. */
export interface OwnCommands {
  start: (command: string, place: Place) => Promise<{ taskId: string; outputFile: string }>
  /** False if the agent has no such command running. */
  stop: (taskId: string) => Promise<boolean>
}

interface Running {
  end: ProcessGroup['end']
  /** How it ended, in words for the model. */
  ending: Promise<string>
}

interface Task<Owner> {
  ownerId: Owner
  isStopped: boolean
  running: Promise<Running>
  /** Settles when the task is no longer listed. */
  removed: Promise<void>
}

/** The commands that a session's agents have left running. An agent can stop only its own. */
export class BackgroundCommands<Owner extends string = string> {
  readonly #listener: Listener<Owner>
  readonly #tasks = new Map<string, Task<Owner>>()

  constructor(listener: Listener<Owner>) {
    this.#listener = listener
  }

  get size(): number {
    return this.#tasks.size
  }

  forOwner(ownerId: Owner): OwnCommands {
    return {
      start: (command, place) => this.#start(ownerId, command, place),
      stop: (taskId) => this.stop(ownerId, taskId),
    }
  }

  async stop(ownerId: Owner, taskId: string): Promise<boolean> {
    const task = this.#tasks.get(taskId)
    if (task?.ownerId !== ownerId) return false
    task.isStopped = true
    await task.running.then(
      ({ end }) => end(),
      () => undefined,
    )
    await task.removed
    return true
  }

  async stopAll(ownerId?: Owner): Promise<void> {
    await Promise.all(Array.from(this.#tasks, ([id, task]) => this.stop(ownerId ?? task.ownerId, id)))
  }

  async #start(ownerId: Owner, command: string, place: Place): ReturnType<OwnCommands['start']> {
    const taskId = `bash-${randomBytes(4).toString('hex')}`
    const outputFile = join(place.outputFolder, `${taskId}.txt`)
    const running = launch(command, place, outputFile)
    const removed = running
      .then(({ ending }) => ending)
      .then(
        (ending) => {
          if (task.isStopped) this.#listener.onStop(ownerId, outputFile)
          this.#remove(taskId, task, `Background command ${taskId} (${oneLine(command, 200)}) ${ending}`)
        },
        () => {
          this.#remove(taskId, task)
        },
      )
    // Listed before it has started, so that a stop in between still finds it.
    const task: Task<Owner> = { ownerId, isStopped: false, running, removed }
    this.#tasks.set(taskId, task)
    this.#announce(ownerId)
    await running
    return { taskId, outputFile }
  }

  #remove(taskId: string, { ownerId, isStopped }: Task<Owner>, report?: string): void {
    this.#tasks.delete(taskId)
    if (report !== undefined && !isStopped) this.#listener.onExit(ownerId, report)
    this.#announce(ownerId)
  }

  #announce(ownerId: Owner): void {
    this.#listener.onChange(
      ownerId,
      [...this.#tasks.values()].filter((task) => task.ownerId === ownerId).length,
    )
  }
}

async function launch(command: string, place: Place, outputFile: string): Promise<Running> {
  const args = bashArguments(command)
  await mkdir(place.outputFolder, { recursive: true })
  const file = (await open(outputFile, 'wx', 0o600)).createWriteStream()
  const saved = finished(file).then(
    () => `Its output is in ${outputFile}.`,
    (error: unknown) => `Its output could not be saved: ${messageOf(error)}.`,
  )
  const running: string[] = []
  const onEnding = (names: string[]): void => void running.push(...names)
  const group = await spawnGroup('bash', args, { ...place, onEnding }).catch((error: unknown) => {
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
  const ending = group.finished.then(async (exitCode) => {
    output.end()
    file.end()
    const printed =
      last.trim() === '' ? 'It printed nothing.' : `${await saved} It ends:\n\n${last.trimEnd()}`
    return [`exited with code ${exitCode}. ${printed}`, leftoverNote(command, running)]
      .filter(Boolean)
      .join('\n\n')
  })
  return { end: group.end, ending }
}
