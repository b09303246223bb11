import { randomUUID } from 'node:crypto'
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { conflict } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { writeAtomicallyAsync } from '../platform/atomic-write'
import { realPathOf } from './project'
import { checkoutsOf, commitAt, isAncestor, GitError, orUndefined, type Git } from './git'
import { addProblem, copyIncluded, markSetupDue } from './setup'
import { checkOutSubmodules } from './submodules'
import {
  emptyTrash,
  exists,
  gitFolderOf,
  moveToTrash,
  readOptional,
  worktreeRecordsOf,
  type Worktree,
} from './worktree'

const SHOWN_OUTPUT_CHARS = 2000

export interface Addition {
  kind: 'add'
  worktree: Worktree
  /** The commit at which its branch is made. None if the branch is taken as it is. */
  start?: string
}

/** Git writes this lock first and we lift it last, so a worktree that has it is incomplete, even after a crash. */
function lockReason(path: string): string {
  return `Treeline is making ${basename(path)}`
}

async function hasOurLock(gitFolder: string, path: string): Promise<boolean> {
  return (await readOptional(join(gitFolder, 'locked')))?.trim() === lockReason(path)
}

/** Whether the folder is a finished checkout of the main checkout's repository. */
export async function isComplete(main: Git, path: string): Promise<boolean> {
  const gitFolder = await gitFolderOf(path)
  if (!gitFolder || (await hasOurLock(gitFolder, path))) return false
  // Git writes the index once every file is there.
  return (await exists(join(gitFolder, 'index'))) && dirname(gitFolder) === (await worktreeRecordsOf(main))
}

/** Git links a worktree and its repository by absolute paths, which a move or a copy of the project leaves behind. */
export async function relink(main: Git, path: string): Promise<void> {
  const linked = await gitFolderOf(path)
  if (!linked) return
  // `git worktree repair` would follow a copy's links, and take the worktree from the original.
  const own = join(await worktreeRecordsOf(main), basename(linked))
  const registered = await readOptional(join(own, 'gitdir'))
  if (linked === own || !registered?.trim().endsWith(`/.claude/worktrees/${basename(path)}/.git`)) return
  await writeAtomicallyAsync(join(own, 'gitdir'), `${join(path, '.git').replaceAll('\\', '/')}\n`)
  // A draft that a crash left inside the worktree would be merged as work.
  const draft = join(dirname(path), `.link-${randomUUID()}`)
  await writeFile(draft, `gitdir: ${own}\n`)
  await rename(draft, join(path, '.git'))
}

/** Checks that the folder is free, since undoing an addition deletes whatever is there. */
export async function prepareAddition(main: Git, worktree: Worktree): Promise<Addition> {
  const { path, branch, base, removed, outcome, isForeign, keptAt, hasLostBranch } = worktree
  const gitFolder = await gitFolderOf(path)
  const isHalfMade = gitFolder !== undefined && (await hasOurLock(gitFolder, path))
  if (!isHalfMade && (await exists(path)) && (await readdir(path)).length > 0)
    throw conflict('worktree.occupied', { path })
  const tip = await commitAt(main, `refs/heads/${branch}`)
  const isKept = outcome?.action === 'keep'
  if (tip && (!removed || isForeign || (isKept ? !hasLostBranch : tip === base)))
    return { kind: 'add', worktree }
  const start = isKept ? keptAt && (await commitAt(main, keptAt)) : base
  if (!start) throw conflict(tip ? 'worktree.branchKept' : 'worktree.branchGone', { branch })
  // Another session of the same name left it. Its work would be merged or discarded as this one's.
  if (tip && (!(await isAncestor(main, tip, start)) || (await checkoutsOf(main, branch)).length > 0))
    throw conflict('worktree.branchKept', { branch })
  return { kind: 'add', worktree, start }
}

/** Keeps the worktrees out of the main checkout's status without touching a file of the user's. */
export async function makeRoomFor(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true })
  const ignoreFile = join(dirname(path), '.gitignore')
  if (!(await readOptional(ignoreFile))) await writeFile(ignoreFile, '*\n')
}

export async function add(main: Git, { worktree, start }: Addition): Promise<void> {
  const { path, branch, mainCheckout } = worktree
  await makeRoomFor(path)
  await deleteWorktree(main, path)
  // Detached if the branch is in use, since two checkouts of one branch would undo each other's commits.
  const isTaken = !start && (await checkoutsOf(main, branch)).length > 0
  const place = start ? ['-B', branch, path, start] : [...(isTaken ? ['--detach'] : []), path, branch]
  try {
    await main('worktree', 'add', '--quiet', '--lock', '--reason', lockReason(path), ...place)
  } catch (error) {
    // If only the post-checkout hook failed, git keeps the checkout, and the agent can work in it.
    const gitFolder = await gitFolderOf(path)
    if (!(error instanceof GitError && gitFolder && (await exists(join(gitFolder, 'index'))))) throw error
    const output = error.message.slice(-SHOWN_OUTPUT_CHARS).toWellFormed()
    await addProblem(path, coded('setup.hookFailed', { output }))
  }
  for (const problem of await checkOutSubmodules(main, path, mainCheckout)) await addProblem(path, problem)
  await copyIncluded(main, worktree)
  await markSetupDue(path)
  await main('worktree', 'unlock', path)
}

/** Undoes an addition that did not finish. That loses nothing, since no agent has worked in the folder yet. */
export async function settleAddition(main: Git, { worktree, start }: Addition): Promise<'added' | 'undone'> {
  const { path, branch } = worktree
  const isAdded = await isComplete(main, path)
  if (!isAdded) {
    await deleteWorktree(main, path)
    if (start) await orUndefined(main('update-ref', '-d', `refs/heads/${branch}`, start))
  }
  await emptyTrash(path)
  return isAdded ? 'added' : 'undone'
}

/** Deletes a worktree's folder and git's record of it. `git worktree remove` refuses an incomplete one. */
export async function deleteWorktree(main: Git, path: string): Promise<void> {
  await moveToTrash(path)
  // Git records real paths, and `.claude` may be a link.
  const [registry, dotGit] = await Promise.all([worktreeRecordsOf(main), realPathOf(join(path, '.git'))])
  for (const name of await readdir(registry).catch(() => [])) {
    const gitFolder = join(registry, name)
    const link = await readOptional(join(gitFolder, 'gitdir'))
    const isMatch = link ? resolve(gitFolder, link.trim()) === dotGit : await hasOurLock(gitFolder, path)
    if (!isMatch) continue
    // This file goes first: git ignores a record without it, but fails on one that lacks any other file.
    await rm(join(gitFolder, 'gitdir'), { force: true })
    await rm(gitFolder, { recursive: true, force: true })
  }
}
