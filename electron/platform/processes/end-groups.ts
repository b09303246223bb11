import { setTimeout as delay } from 'node:timers/promises'
import { liveProcesses } from './process-table'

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
