import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { stat } from 'node:fs/promises'
import { constants } from 'node:os'
import type { Readable, Writable } from 'node:stream'
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises'
import type { Environment } from '#shared/session-options'
import { errorCode } from '../error-code'
import { groupsUnder, liveProcesses } from './process-table'

const GRACE_MS = 2000
const POLL_MS = 25
const DRAIN_MS = 100

/** Its input is a pipe from this process, which closes however this process dies. */
const WATCHER = 'read -r _ || { kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"; }'

export interface GroupOptions {
  cwd: string
  /** The whole environment: nothing is inherited. */
  env: Environment
  /** Without it, the program's input is empty. */
  openStdin?: boolean
}

/** A program and all that it starts. None of it outlives the program, or this process. */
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
  { cwd, env, openStdin }: GroupOptions,
): Promise<ProcessGroup> {
  // Otherwise a missing folder is reported as a missing program.
  const folder = await stat(cwd).catch(() => undefined)
  if (!folder?.isDirectory()) throw new Error(`The working folder ${cwd} does not exist.`)

  const stdin = openStdin ? 'pipe' : 'ignore'
  const child = spawn(program, args, { cwd, env, detached: true, stdio: [stdin, 'pipe', 'pipe'] })
  const { pid, stdout, stderr } = child
  if (pid === undefined || !stdout || !stderr) {
    const [error] = (await once(child, 'error')) as [Error]
    throw errorCode(error) === 'ENOENT' ? new Error(`The program ${program} was not found.`) : error
  }
  // A program is free to exit without reading its input.
  child.stdin?.on('error', () => undefined)

  const ending = Promise.withResolvers<undefined>()
  const finished = supervise(child, pid, ending.promise)
  const end = (): Promise<number> => {
    ending.resolve(undefined)
    return finished
  }
  return { stdin: child.stdin, stdout, stderr, finished, end }
}

async function supervise(child: ChildProcess, group: number, ending: Promise<undefined>): Promise<number> {
  const dismissWatcher = watch(group)
  const closed = new Promise((resolve) => child.once('close', resolve))
  const exited = new Promise<number>((resolve) =>
    child.once('exit', (code, signal) => {
      resolve(code ?? 128 + (signal ? constants.signals[signal] : 0))
    }),
  )

  await Promise.race([exited, ending])
  if (send(group, 0)) {
    const processes = await liveProcesses()
    await endGroups(processes ? groupsUnder(group, processes) : [group])
  }
  dismissWatcher()

  // A daemon that has left the group may hold the pipes open for good.
  await Promise.race([closed, delay(DRAIN_MS).then(() => nextTurn())])
  for (const stream of child.stdio) stream?.destroy()
  return exited
}

function watch(group: number): () => void {
  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'treeline-watcher', String(group)], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  // Without a watcher the group still ends in every case but a crash.
  watcher.on('error', () => undefined)
  return () => watcher.kill()
}

async function endGroups(groups: number[]): Promise<void> {
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const group of groups) send(group, signal)
    const deadline = performance.now() + GRACE_MS
    while (performance.now() < deadline) {
      if (!(await anyAlive(groups))) return
      await delay(POLL_MS)
    }
  }
}

async function anyAlive(groups: number[]): Promise<boolean> {
  if (!groups.some((group) => send(group, 0))) return false
  // A signal also reaches the dead, where the system is slow to reap orphans.
  return (await liveProcesses())?.some(({ group }) => groups.includes(group)) ?? true
}

/** Whether the group had a member to take the signal. */
function send(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal)
  } catch {
    return false
  }
}
