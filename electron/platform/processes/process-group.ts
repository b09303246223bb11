import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { constants } from 'node:os'
import type { Readable, Writable } from 'node:stream'
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises'
import { errorCode } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { endGroups, groupsUnder, liveProcesses, signalGroup } from './process-table'
import { outlast } from './leftovers'
import type { ProcessRecords, Recorded } from './process-records'
import { endTree, spawnHidden } from './windows'

const DRAIN_MS = 100

/** Shared by all of a worker's sessions. The supervisor reads them to end what a dead worker left running. */
let workerRecords: ProcessRecords | undefined

export function recordGroupsIn(records: ProcessRecords): void {
  workerRecords = records
}

interface LeftoverOptions {
  /** Called once, if the program has exited and processes that it started go on. */
  onLeft: (exitCode: number) => void
  /** Also looks for processes that have left the group, which means reading the environment of every process. */
  searchesAll: boolean
}

export interface GroupOptions {
  cwd: string
  /** The whole environment: nothing is inherited. */
  env: Environment
  /** Without it, the program's input is empty. */
  openStdin?: boolean
  /** With this, what the program leaves running goes on until it ends, or until `end`. Not on Windows. */
  leftovers?: LeftoverOptions
  /** For a group that no worker owns. */
  records?: ProcessRecords
}

/** A program and all that it starts. None of it outlives `finished`, but on Windows what it leaves as it exits. */
export interface ProcessGroup {
  stdin: Writable | null
  /** Listen to both at once, before awaiting anything else. */
  stdout: Readable
  stderr: Readable
  /** The exit code (128 + the signal, if killed), once the group is gone and its output delivered. */
  finished: Promise<number>
  /** Sends TERM, and KILL to what remains. Settles as `finished` does. */
  end: () => Promise<number>
}

export async function spawnGroup(
  program: string,
  args: readonly string[],
  { cwd, env, openStdin, leftovers, records = workerRecords }: GroupOptions,
): Promise<ProcessGroup> {
  // Otherwise a missing folder is reported as a missing program.
  const folder = await stat(cwd).catch(() => undefined)
  if (!folder?.isDirectory()) throw new Error(`The working folder ${cwd} does not exist.`)

  const stdin = openStdin ? 'pipe' : 'ignore'
  const start = (mark?: Environment): ChildProcess =>
    process.platform === 'win32'
      ? spawnHidden(program, args, { cwd, env: { ...env, ...mark }, stdin })
      : spawn(program, args, {
          cwd,
          env: { ...env, ...mark },
          detached: true,
          stdio: [stdin, 'pipe', 'pipe'],
        })
  const record = records?.start(start)
  const { child, forget } = record ?? { child: start() }
  const { pid, stdout, stderr } = child
  if (pid === undefined || !stdout || !stderr) {
    forget?.()
    const [error] = (await once(child, 'error')) as [Error]
    throw errorCode(error) === 'ENOENT' ? new Error(`The program ${program} was not found.`) : error
  }
  // A program is free to exit without reading its input.
  child.stdin?.on('error', () => undefined)

  const ending = Promise.withResolvers<undefined>()
  const finished = supervise(child, pid, ending.promise, leftovers && { ...leftovers, record }).finally(
    forget,
  )
  const end = (): Promise<number> => {
    ending.resolve(undefined)
    return finished
  }
  return { stdin: child.stdin, stdout, stderr, finished, end }
}

async function supervise(
  child: ChildProcess,
  group: number,
  ending: Promise<undefined>,
  leftovers: (LeftoverOptions & { record: Recorded<unknown> | undefined }) | undefined,
): Promise<number> {
  const closed = new Promise((resolve) => child.once('close', resolve))
  const exited = new Promise<number>((resolve) =>
    child.once('exit', (code, signal) => resolve(code ?? 128 + (signal ? constants.signals[signal] : 0))),
  )

  const exitCode = await Promise.race([exited, ending])
  if (process.platform === 'win32') {
    await endTree(child)
  } else if (leftovers) {
    const { record, searchesAll } = leftovers
    const onLeft = (): void => {
      if (exitCode !== undefined) leftovers.onLeft(exitCode)
    }
    await endGroups(await outlast(group, ending, { record, searchesAll, onLeft }))
  } else if (signalGroup(group, 0)) {
    const processes = await liveProcesses()
    await endGroups(processes ? groupsUnder(group, processes) : [group])
  }

  // A daemon that has left the group may hold the pipes open for good.
  await Promise.race([closed, delay(DRAIN_MS).then(() => nextTurn())])
  for (const stream of child.stdio) stream?.destroy()
  return exited
}
