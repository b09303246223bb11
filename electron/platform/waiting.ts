import { setTimeout as delay } from 'node:timers/promises'

const POLL_MS = 20

/** Polls until `holds` is true, and says whether that happened in time. */
export async function waitUntil(holds: () => boolean | Promise<boolean>, withinMs: number): Promise<boolean> {
  const deadline = performance.now() + withinMs
  while (!(await holds())) {
    if (performance.now() >= deadline) return false
    await delay(POLL_MS)
  }
  return true
}
