import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { MEGABYTE } from '../text-limits'

export interface LiveProcess {
  pid: number
  parent: number
  group: number
}

/** Every process but those that have exited and wait to be reaped. Undefined on a system without `ps`. */
export async function liveProcesses(): Promise<LiveProcess[] | undefined> {
  const columns = ['pid', 'ppid', 'pgid', 'stat'].flatMap((column) => ['-o', `${column}=`])
  const listing = await promisify(execFile)('ps', ['-A', ...columns], { maxBuffer: 16 * MEGABYTE }).catch(
    () => undefined,
  )
  if (!listing) return undefined
  return Array.from(listing.stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]/gm), ([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }))
}

/** The groups of the members of `group` and their descendants. `timeout` and browsers make their own. */
export function groupsUnder(group: number, processes: readonly LiveProcess[]): number[] {
  const children = Map.groupBy(processes, ({ parent }) => parent)
  const family = new Set(processes.filter((member) => member.group === group))
  for (const { pid } of family) for (const child of children.get(pid) ?? []) family.add(child)
  return [...new Set(Array.from(family, (member) => member.group))]
}
