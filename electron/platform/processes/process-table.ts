import { execFile } from 'node:child_process'
import { readFileSync, readlinkSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { uptime } from 'node:os'
import { setTimeout as delay } from 'node:timers/promises'
import { promisify } from 'node:util'

// Claude Code's hook loads this for every prompt, and `#shared/errors` would bring every message with it.

/** The unit of times in /proc, on every architecture that Node runs on. */
const TICK_MS = 10
/** How far the system's idea of when a process started may be from ours. */
const CLOCK_SLACK_MS = 2000

export interface LiveProcess {
  pid: number
  parent: number
  group: number
  /** The program's name, which the system may have cut short. */
  name: string
  /** To about a second. */
  startedAt: number
}

/** Every process but those that have exited and wait to be reaped. Undefined if the system will not say. */
export function liveProcesses(only?: number): Promise<LiveProcess[] | undefined> {
  if (process.platform === 'win32') return Promise.resolve(undefined)
  return (process.platform === 'linux' ? fromProc(only) : fromPs(only)).catch(() => undefined)
}

/** Whether a process that ran at `time` still does. One that started later has only been given its id. */
export async function runsSince(pid: number, time: number): Promise<boolean> {
  if (!isAlive(pid)) return false
  const [found] = (await liveProcesses(pid)) ?? []
  return (found?.startedAt ?? 0) <= time + CLOCK_SLACK_MS
}

/** The value that a variable had when a process started. Only Linux tells. */
export async function variableOf(pid: number, name: string): Promise<string | undefined> {
  const variables = (await readProc(pid, 'environ')).split('\0')
  return variables.find((variable) => variable.startsWith(`${name}=`))?.slice(name.length + 1)
}

/** The groups of the members of `group` and their descendants. `timeout` and browsers make their own. */
export function groupsUnder(group: number, processes: readonly LiveProcess[]): number[] {
  const children = Map.groupBy(processes, ({ parent }) => parent)
  const family = new Set(processes.filter((member) => member.group === group))
  for (const { pid } of family) for (const child of children.get(pid) ?? []) family.add(child)
  return [...new Set(Array.from(family, (member) => member.group))]
}

async function fromProc(only?: number): Promise<LiveProcess[]> {
  const bootedAt = Date.now() - uptime() * 1000
  const pids = only ? [only] : (await readdir('/proc')).map(Number).filter(Number.isInteger)
  const stats = await Promise.all(pids.map(async (pid) => ({ pid, stat: await readProc(pid, 'stat') })))
  return stats.flatMap(({ pid, stat }) => {
    // The fields after the program's name, which may itself hold spaces and brackets.
    const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
    if (!state || state === 'Z' || state === 'X') return []
    const startedAt = bootedAt + Number(rest[16]) * TICK_MS
    const name = stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')'))
    return [{ pid, parent: Number(parent), group: Number(group), name, startedAt }]
  })
}

/** Empty for a process that has just ended, or is another user's. */
function readProc(pid: number, file: string): Promise<string> {
  return readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '')
}

async function fromPs(only?: number): Promise<LiveProcess[]> {
  const columns = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'ucomm'].flatMap((column) => ['-o', `${column}=`])
  const { stdout } = await promisify(execFile)(
    '/bin/ps',
    [...(only ? ['-p', String(only)] : ['-A']), ...columns],
    {
      env: { LC_ALL: 'C', TZ: 'UTC' },
      maxBuffer: Infinity,
    },
  )
  const rows = stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.+? \d{4}) +(.*)$/gm)
  return Array.from(rows, ([, pid, parent, group, started = '', name = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    name: name.trim(),
    startedAt: Date.parse(`${started} UTC`),
  }))
}

/** A process that has ended but has not been reaped, as happens in containers, is not alive. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

/** When a process started, in the kernel's ticks, which no change of the clock moves. Only Linux tells. */
export function startTicksOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19]
  } catch {
    return undefined
  }
}

/** On Linux, the namespace in which this process's ids hold. A container has its own. */
export function pidNamespace(): string | undefined {
  return process.platform === 'linux' ? readlinkSync('/proc/self/ns/pid') : undefined
}

const GRACE_MS = 2000
const POLL_MS = 25

/** Sends TERM, and KILL to what remains. It settles once the groups are gone. */
export async function endGroups(groups: number[]): Promise<void> {
  let left = groups
  for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
    for (const group of left) signalGroup(group, signal)
    const deadline = performance.now() + GRACE_MS
    while (performance.now() < deadline) {
      // The id of one that has gone is free for another program, so it gets no further signal.
      left = await stillAlive(left)
      if (left.length === 0) return
      await delay(POLL_MS)
    }
  }
}

/** Whether the group had a member to take the signal. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    // To the system, 0 and 1 would mean this group and every process.
    return group > 1 && process.kill(-group, signal)
  } catch {
    return false
  }
}

async function stillAlive(groups: number[]): Promise<number[]> {
  const reached = groups.filter((group) => signalGroup(group, 0))
  // A signal also reaches the dead, where the system is slow to reap orphans.
  const processes = reached.length > 0 ? await liveProcesses() : undefined
  return reached.filter((id) => processes?.some(({ group }) => group === id) ?? true)
}
