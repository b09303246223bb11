import { rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { add, settleAddition, type Addition } from './add'
import { saveWork, settleRemoval, type Removal } from './finish'
import { commonFolder, ownFile, type Git } from './git'
import { exists, LAST_MERGE } from './worktree'

/**
 * A change to a repository, stored as plain data before it starts. `start` may be cut short anywhere. `settle` then
 * reads the disk and finishes or undoes the change, in the same way after a success, a failure, a stop or a crash.
 */
export type Operation = Addition | Removal

/** `changed`: the work was saved, but the worktree has newer work and stays. `merged`: it is not ours, and stays. */
export type Settlement = 'added' | 'removed' | 'merged' | 'undone' | 'changed'

/** A running git releases a ref's lock well within this time. */
const LOCK_WAIT_MS = 1500
/** File times are coarser than the clock. */
const CLOCK_SLACK_MS = 2000

export function start(main: Git, operation: Operation): Promise<void> {
  return operation.kind === 'add' ? add(main, operation) : saveWork(main, operation)
}

export function settle(main: Git, operation: Operation): Promise<Settlement> {
  return operation.kind === 'add' ? settleAddition(main, operation) : settleRemoval(main, operation)
}

/** Removes the locks that the operation's git left if it was killed outright. */
export async function clearLocks(main: Git, operation: Operation, startedAt: number): Promise<void> {
  const locks = (await lockedFiles(main, operation)).map((file) => `${file}.lock`)
  await Promise.all(
    locks.map(async (lock) => {
      const before = await stat(lock).catch(() => undefined)
      if (!before || before.mtimeMs < startedAt - CLOCK_SLACK_MS) return
      // The user's own `git commit` holds the index for as long as its editor is open.
      const message = await stat(join(dirname(lock), 'COMMIT_EDITMSG')).catch(() => undefined)
      if (before.size > 0 && message && message.mtimeMs >= before.mtimeMs) return
      await delay(LOCK_WAIT_MS)
      const after = await stat(lock).catch(() => undefined)
      if (after?.mtimeMs === before.mtimeMs) await rm(lock, { force: true })
    }),
  )
}

async function lockedFiles(main: Git, operation: Operation): Promise<string[]> {
  const common = await commonFolder(main)
  const { refs = {}, merge } = operation.kind === 'remove' ? operation : {}
  const branches = [operation.worktree.branch, ...(merge ? [merge.branch] : [])].map(
    (name) => `refs/heads/${name}`,
  )
  const shared = ['packed-refs', LAST_MERGE, ...branches, ...Object.keys(refs)].map((name) =>
    join(common, name),
  )
  if (!merge) return shared
  const target = merge.checkout && (await exists(merge.checkout)) ? main.with({ cwd: merge.checkout }) : main
  return [
    ...shared,
    ...(await Promise.all(['index', 'HEAD', 'ORIG_HEAD'].map((name) => ownFile(target, name)))),
  ]
}
