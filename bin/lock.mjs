import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'

const RENEW_MS = 2000
/** A dead holder's process id may have gone to another program, so a claim also lapses. */
const LAPSE_MS = 30_000

/**
 * Runs `work` while no other process holds the lock in `folder`. Each contender files a claim and then
 * looks for others, so of two that race at least one backs off, and a dead holder needs no eviction.
 * @param {string} folder
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export async function withLock(folder, work) {
  const me = String(process.pid)
  const claim = () => {
    writeFileSync(join(folder, me), me)
  }
  const withdraw = () => {
    rmSync(join(folder, me), { force: true })
  }

  mkdirSync(folder, { recursive: true })
  claim()
  while (readdirSync(folder).some((pid) => pid !== me && isLive(folder, pid))) {
    withdraw()
    await delay(50 + Math.random() * 100)
    claim()
  }
  const renewal = setInterval(claim, RENEW_MS)
  try {
    await work()
  } finally {
    clearInterval(renewal)
    withdraw()
  }
}

/**
 * @param {string} folder
 * @param {string} pid
 * @returns {boolean}
 */
function isLive(folder, pid) {
  try {
    process.kill(Number(pid), 0)
    return Date.now() - statSync(join(folder, pid)).mtimeMs < LAPSE_MS
  } catch {
    return false
  }
}
