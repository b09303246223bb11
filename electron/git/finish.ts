import { realpath } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { conflict } from '#shared/errors'
import { firstFew } from '#shared/language/coded'
import type { WorktreeOutcome } from '#shared/review'
import { deleteWorktree, isComplete } from './add'
import { checkoutsOf, commitAt, entries, gitPath, isAncestor, orUndefined, type Git } from './git'
import { copiedFiles, listIgnored, writtenAfterSetup } from './setup'
import {
  checkFastForward,
  fastForward,
  followSubmodules,
  mergeCommit,
  mergeTarget,
  undoFastForward,
  type FastForward,
} from './merge'
import { AS_TREELINE, commitFiles, danglingWork, savedRef, snapshotOf, type Snapshot } from './snapshot'
import { emptyTrash, exists, gitFolderOf, recordMerge, ownBranch, type Worktree } from './worktree'

export interface Finish {
  action: WorktreeOutcome['action']
  /** The branch that the user means to merge into. */
  target?: string
  /** For the commit that takes whatever is uncommitted. */
  message: string
}

/** A plan to save a worktree's work and then remove it, if it is ours. Every commit that it names exists already. */
export interface Removal {
  kind: 'remove'
  worktree: Worktree
  /** The worktree is removed only if it still looks like this. */
  snapshot: Snapshot
  /** The refs to write, and their commits. */
  refs: Record<string, string>
  merge?: FastForward
  /** The commit of the snapshot's files, to which a worktree that stays is moved. */
  work?: string
  /** The tip of the worktree's own branch, if that is to be deleted. */
  branchTip?: string
  /** None for a worktree that holds no work. */
  outcome?: WorktreeOutcome
}

/** Works out a merge, a keep or a discard, or says why it cannot be done. It moves no branch and no file. */
export async function prepareFinish(
  main: Git,
  worktree: Worktree,
  finish: Finish,
): Promise<Removal & { outcome: WorktreeOutcome }> {
  const { path } = worktree
  const { action, message } = finish
  if (!(await isComplete(main, path))) throw conflict('worktree.incomplete', { path })
  if (worktree.isForeign && action !== 'merge') throw conflict('worktree.notOurs')
  // A lock only guards against removal.
  if (!worktree.isForeign && (await isLocked(path))) throw conflict('worktree.locked')
  const inside = main.with({ cwd: path })
  if (action !== 'discard') await checkCommittable(inside)

  const snapshot = await snapshotOf(main, worktree)
  const work = await commitFiles(
    action === 'discard' ? main.with({ config: AS_TREELINE }) : main,
    snapshot,
    message,
  )
  const branchTip = worktree.isForeign ? undefined : await commitAt(main, `refs/heads/${ownBranch(path)}`)
  const loose = await danglingWork(inside, snapshot)
  if (
    action !== 'keep' &&
    branchTip &&
    branchTip !== worktree.base &&
    !(await isAncestor(main, branchTip, work))
  ) {
    if (action === 'discard') loose.push(branchTip)
    else if (!(await isAncestor(main, branchTip, 'HEAD')))
      throw conflict('worktree.leftBranch', { branch: ownBranch(path) })
  }
  const refs = Object.fromEntries(loose.map((commit) => [savedRef(basename(path), commit), commit]))
  const saved = loose.length > 0 ? { saved: Object.keys(refs) } : {}
  const removal = { kind: 'remove', worktree, snapshot } as const

  switch (action) {
    case 'merge': {
      const merge = await prepareMerge(main, worktree, work, finish.target)
      const outcome = { action, target: merge.branch, commit: merge.to, ...saved }
      return { ...removal, refs, merge, work, branchTip, outcome }
    }
    case 'keep': {
      const branch = await branchToKeep(main, path, work)
      return {
        ...removal,
        refs: { ...refs, [`refs/heads/${branch}`]: work },
        outcome: { action, branch, ...saved },
      }
    }
    case 'discard': {
      const ref = `refs/treeline/discarded/${basename(path)}-${work.slice(0, 8)}`
      return { ...removal, refs: { ...refs, [ref]: work }, branchTip, outcome: { action, ref, ...saved } }
    }
  }
}

async function checkCommittable(inside: Git): Promise<void> {
  if (await inside('ls-files', '--unmerged')) throw conflict('worktree.conflicted')
  // During a rebase the files lack the commits that have yet to be replayed.
  for (const state of ['rebase-merge', 'rebase-apply']) {
    if (await exists(await gitPath(inside, state))) throw conflict('worktree.rebasing')
  }
}

async function prepareMerge(
  main: Git,
  worktree: Worktree,
  work: string,
  wanted?: string,
): Promise<FastForward> {
  const target = await mergeTarget(main, worktree.mainCheckout, wanted)
  const copied = new Set(await copiedFiles(main, worktree))
  if (copied.size > 0) {
    const commits = [work, '--not', target.from, worktree.base]
    const touched = await entries(
      main('log', '-z', '--format=', '--name-only', '--no-renames', '--no-show-signature', ...commits),
    )
    const leaked = [...new Set(touched)].filter((file) => copied.has(file))
    if (leaked.length > 0) throw conflict('merge.includedFiles', { paths: firstFew(leaked) })
  }
  const merge = { ...target, to: await mergeCommit(main, target, work, `Merge branch '${worktree.branch}'`) }
  await checkFastForward(main, merge)
  return merge
}

/** The worktree's own branch, or else the one that it is on, or else a new one. No branch loses a commit. */
async function branchToKeep(main: Git, path: string, work: string): Promise<string> {
  const current = await main.with({ cwd: path })('branch', '--show-current')
  const here = await realpath(path)
  for (const branch of [ownBranch(path), current].filter(Boolean)) {
    const tip = await commitAt(main, `refs/heads/${branch}`)
    if (!tip || !(await isAncestor(main, tip, work))) continue
    if (tip === work || (await checkoutsOf(main, branch)).every((checkout) => checkout === here))
      return branch
  }
  return `${ownBranch(path)}-${work.slice(0, 8)}`
}

/** The removal of a worktree that holds no work, or undefined if it holds some. */
export async function prepareCleanUp(main: Git, worktree: Worktree): Promise<Removal | undefined> {
  const { path, base } = worktree
  if (worktree.isForeign || !(await isComplete(main, path)) || (await isLocked(path))) return undefined
  const inside = main.with({ cwd: path })
  const [changes, visited, branchTip] = await Promise.all([
    inside('status', '--porcelain', '--untracked-files=all', '--ignore-submodules=none'),
    // A commit on a branch that the agent has since left is work too.
    orUndefined(inside('reflog', '--format=%gs', 'HEAD')),
    commitAt(main, `refs/heads/${ownBranch(path)}`),
  ])
  if (changes !== '' || branchTip !== base || /^commit/m.test(visited ?? '')) return undefined
  const snapshot = await snapshotOf(main, worktree)
  const isAtBase = snapshot.head === base && snapshot.files === (await main('rev-parse', `${base}^{tree}`))
  if (!isAtBase || (await danglingWork(inside, snapshot)).length > 0) return undefined
  if (await holdsOwnIgnoredFiles(main, worktree)) return undefined
  return { kind: 'remove', worktree, snapshot, refs: {}, branchTip }
}

/** Ignored files are work too, unless they are still as the set-up command or `.worktreeinclude` left them. */
async function holdsOwnIgnoredFiles(main: Git, worktree: Worktree): Promise<boolean> {
  const { path, mainCheckout } = worktree
  const inside = main.with({ cwd: path })
  const ignored = await listIgnored(inside, '--exclude-standard')
  if (ignored.length === 0) return false
  const copied = new Set(await copiedFiles(main, worktree))
  for await (const file of writtenAfterSetup(path, ignored)) {
    if (!copied.has(file)) return true
    const difference = inside('diff', '--no-index', '--quiet', '--', join(mainCheckout, file), file)
    if ((await orUndefined(difference)) === undefined) return true
  }
  return false
}

async function isLocked(path: string): Promise<boolean> {
  const gitFolder = await gitFolderOf(path)
  return gitFolder !== undefined && exists(join(gitFolder, 'locked'))
}

/** The first half of a removal: writes the refs and merges. The user can cancel it. */
export async function saveWork(main: Git, { refs, merge }: Removal): Promise<void> {
  for (const [ref, commit] of Object.entries(refs)) await main('update-ref', ref, commit)
  if (merge) await fastForward(main, merge)
}

/**
 * The second half of a removal. It reads only the disk, so it can be repeated after a crash at any point. If the work
 * was saved, it removes the worktree. If not, it keeps the worktree and restores the main checkout.
 */
export async function settleRemoval(
  main: Git,
  removal: Removal,
): Promise<'removed' | 'merged' | 'undone' | 'changed'> {
  const { worktree, refs, merge, work, branchTip } = removal
  const { path } = worktree
  const destinations = { ...refs, ...(merge && { [`refs/heads/${merge.branch}`]: merge.to }) }
  for (const [ref, commit] of Object.entries(destinations)) {
    if (await isAncestor(main, commit, ref)) continue
    if (merge) await undoFastForward(main, merge)
    return 'undone'
  }
  if (merge) {
    await recordMerge(main, merge.to)
    await followSubmodules(main, merge)
  }
  if ((await exists(path)) && !(await matchesSnapshot(main, removal))) return 'changed'
  if (worktree.isForeign) {
    // No file changes. Left uncommitted, the merged work would be merged again with the next.
    if (work && (await exists(path)))
      await main.with({ cwd: path })('reset', '--quiet', '--mixed', work, '--')
    return 'merged'
  }
  await deleteWorktree(main, path)
  const branch = ownBranch(path)
  const isFree = branchTip && (await checkoutsOf(main, branch)).length === 0
  if (isFree && (await commitAt(main, `refs/heads/${branch}`)) === branchTip)
    await main('update-ref', '-d', `refs/heads/${branch}`, branchTip)
  await emptyTrash(path)
  return 'removed'
}

/** Someone may have worked in the folder since the snapshot, during a slow hook or after a crash. */
async function matchesSnapshot(
  main: Git,
  { worktree, snapshot, refs, work, outcome }: Removal,
): Promise<boolean> {
  if (!(await isComplete(main, worktree.path))) return false
  if (!outcome) return (await prepareCleanUp(main, worktree)) !== undefined
  const now = await snapshotOf(main, worktree)
  // "Keep" itself moves the checked-out branch, so HEAD and the index then differ from the snapshot.
  const isKept =
    Object.values(refs).includes(now.head) ||
    (worktree.isForeign === true && now.head === work && work !== snapshot.head)
  return (
    now.files === snapshot.files && (isKept || (now.head === snapshot.head && now.staged === snapshot.staged))
  )
}
