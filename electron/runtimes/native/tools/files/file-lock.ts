import { mkdir, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { errorCode } from '#shared/errors'
import { digestOf } from './text-file'

const RETRY_MS = 5
/** A lock is held for one read and one write, so the holder of one this old has died. */
const STALE_MS = 10_000

/** Runs `action` while no other agent holds the file. The lock is on disk, since workers share no memory. */
export async function withFileLock(
  realPath: string,
  signal: AbortSignal,
  action: () => Promise<void>,
): Promise<void> {
  const lock = join(tmpdir(), `treeline-${await digestOf(Buffer.from(realPath))}.lock`)
  while (!(await acquire(lock))) await delay(RETRY_MS, undefined, { signal })
  try {
    await action()
  } finally {
    await release(lock)
  }
}

async function acquire(lock: string): Promise<boolean> {
  try {
    await mkdir(lock)
    return true
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error
    const held = await stat(lock).catch(() => undefined)
    if (held && Date.now() - held.mtimeMs > STALE_MS) await release(lock)
    return false
  }
}

function release(lock: string): Promise<void> {
  return rm(lock, { recursive: true, force: true })
}
