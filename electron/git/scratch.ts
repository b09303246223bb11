import { constants } from 'node:fs'
import { cp, lstat, mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { deleteWorktree, makeRoomFor } from './add'
import { WITHOUT_HOOKS } from './commit'
import { gitPath, type Git } from './git'
import { copiedFiles, listIgnored } from './setup'
import { emptyTrash, exists, type Worktree } from './worktree'

/** A checkout for hooks and checks to run in, so that they touch nobody's work. It holds nothing of its own. */
export interface Scratch {
  path: string
  mainCheckout: string
}

/** It lies beside the worktrees, where relative paths lead to the same places. No worktree's name starts with a dot. */
export function planScratch({ mainCheckout }: Worktree, id: string): Scratch {
  return { mainCheckout, path: join(mainCheckout, '.claude', 'worktrees', `.scratch-${id}`) }
}

export async function addScratch(main: Git, { path }: Scratch, commit: string): Promise<void> {
  await makeRoomFor(path)
  await main.with(WITHOUT_HOOKS)('worktree', 'add', '--quiet', '--detach', '--no-checkout', path, commit)
}

export async function deleteScratch(main: Git, { path }: Scratch): Promise<void> {
  await deleteWorktree(main, path)
  await emptyTrash(path)
}

/** A hook in the sandbox may have left a link there, which must not lead this write out of it. */
export async function replaceFile(path: string, text: string): Promise<void> {
  await rm(path, { force: true })
  await writeFile(path, text, { flag: 'wx' })
}

/** Makes it look as if `tree` had been staged on `parents`, with nothing else changed. Ignored files stay. */
export async function stage(
  inside: Git,
  tree: string,
  [head, ...merging]: [string, ...string[]],
): Promise<void> {
  const git = inside.with(WITHOUT_HOOKS)
  await git('update-ref', '--no-deref', 'HEAD', head)
  await git('read-tree', '--reset', '-u', '--no-recurse-submodules', tree)
  await git('clean', '--quiet', '--force', '-d')
  const mergeHead = await gitPath(git, 'MERGE_HEAD')
  await (merging.length > 0
    ? replaceFile(mergeHead, `${merging.join('\n')}\n`)
    : rm(mergeHead, { force: true }))
}

/**
 * Copies what git ignores in the worktree, such as `node_modules`, or only what `.worktreeinclude` put there. With
 * links in place of copies, a check could write to the worktree, and a workspace's packages would resolve to it.
 */
export async function copyIgnored(
  git: Git,
  worktree: Worktree,
  { path }: Scratch,
  which: 'all' | 'included',
  signal: AbortSignal,
): Promise<void> {
  const inside = git.with({ cwd: worktree.path })
  const ignored = which === 'all' ? await listIgnored(inside, '--exclude-standard', '--directory') : []
  for (const entry of new Set([...ignored, ...(await copiedFiles(git, worktree))])) {
    const source = join(worktree.path, entry)
    if (entry.startsWith('.claude/worktrees/') || !(await exists(source))) continue
    await mkdir(dirname(join(path, entry)), { recursive: true })
    await cp(source, join(path, entry), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter: (file, copy) => !signal.aborted && isCopyable(file, copy),
    })
    signal.throwIfAborted()
  }
}

/** A server may have left a socket or a pipe behind. What the checkout has already stays. */
async function isCopyable(file: string, copy: string): Promise<boolean> {
  const stats = await lstat(file)
  return stats.isDirectory() || ((stats.isFile() || stats.isSymbolicLink()) && !(await exists(copy)))
}
