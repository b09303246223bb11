import { setTimeout as delay } from 'node:timers/promises'
import { MARK, type Recorded } from './process-records'
import {
  groupsUnder,
  isAlive,
  liveProcesses,
  signalGroup,
  variableOf,
  type LiveProcess,
} from './process-table'

/** What ends this soon after the program is not worth a word. */
const GRACE_MS = 100
const POLL_MS = 1000

interface Options {
  record: Recorded<unknown> | undefined
  searchesAll: boolean
  onLeft: () => void
}

/** Waits for what a program left running to end, or for `ending`. It gives the groups that are then left to clear. */
export async function outlast(
  group: number,
  ending: Promise<undefined>,
  { record, searchesAll, onLeft }: Options,
): Promise<number[]> {
  const stop = new AbortController()
  void ending.then(() => stop.abort())
  const pause = (ms: number): Promise<boolean> => delay(ms, true, { signal: stop.signal }).catch(() => false)

  for (let round = 0; ; round++) {
    const family = await familyOf(group, searchesAll ? record?.mark : undefined)
    if (!family) return [group]
    // The shell's own `cat` stays for as long as anything holds its output.
    const left = family.filter(({ name }) => name !== 'cat')
    if (left.length === 0 || stop.signal.aborted) return [...new Set(family.map((each) => each.group))]
    record?.follow(left)
    if (round === 1) onLeft()
    if (round === 0) await pause(GRACE_MS)
    else while ((await pause(POLL_MS)) && left.some(({ pid }) => isAlive(pid)));
  }
}

/** Undefined if the system will not list its processes. */
async function familyOf(group: number, mark: string | undefined): Promise<LiveProcess[] | undefined> {
  if (mark === undefined && !signalGroup(group, 0)) return []
  const processes = await liveProcesses()
  if (!processes) return undefined
  const marks = mark === undefined ? [] : await Promise.all(processes.map(({ pid }) => variableOf(pid, MARK)))
  const marked = processes.filter((_, index) => mark !== undefined && marks[index] === mark)
  const roots = new Set([group, ...marked.map((each) => each.group)])
  const groups = new Set([...roots].flatMap((root) => groupsUnder(root, processes)))
  return processes.filter((each) => groups.has(each.group))
}
