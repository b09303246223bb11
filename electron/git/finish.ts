import { realpath } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { WorktreeOutcome } from '#shared/review'
import { listed } from '#shared/text'
import { clearAway, isWhole } from './add'
import { checkoutsOf, commitAt, entries, gitPath, isAncestor, orNothing, type Git } from './git'
import { copiedFiles, listIgnored } from './included'
import {
  checkFastForward,
  fastForward,
  followSubmodules,
  mergeCommit,
  mergeTarget,
  undoFastForward,
  type FastForward,
} from './merge'
import { notFromSetup } from './setup-state'
import { AS_TREELINE, commitFiles, looseWork, savedRef, snapshotOf, type Snapshot } from './snapshot'
import { emptyTrash, exists, gitFolderOf, noteMerge, ownBranch, type Worktree } from './worktree'

export interface Finish {
  action: WorktreeOutcome['action']
  /** The branch that the user means to merge into. */
  target?: string
  /** For the commit that takes whatever is uncommitted. */
  message: string
}

/** The removal of a worktree, once its work is held elsewhere. All its commits exist before it starts. */
export interface Removal {
  kind: 'remove'
  worktree: Worktree
  /** The worktree is removed only if it still looks like this. */
  snapshot: Snapshot
  /** The refs to write, and their commits. */
  refs: Record<string, string>
  merge?: FastForward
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
  if (!(await isWhole(main, path)))
    throw new Error(`The worktree ${path} is gone, or is not a whole checkout.`)
  if (await isLocked(path)) throw new Error('The worktree is locked. Release it with git worktree unlock.')
  const inside = main.with({ cwd: path })
  if (action !== 'discard') await checkCommittable(inside)

  const snapshot = await snapshotOf(main, worktree)
  const work = await commitFiles(
    action === 'discard' ? main.with({ config: AS_TREELINE }) : main,
    snapshot,
    message,
  )
  const branchTip = await commitAt(main, `refs/heads/${ownBranch(path)}`)
  const loose = await looseWork(inside, snapshot)
  if (
    action !== 'keep' &&
    branchTip &&
    branchTip !== worktree.base &&
    !(await isAncestor(main, branchTip, work))
  ) {
    if (action === 'discard') loose.push(branchTip)
    else if (!(await isAncestor(main, branchTip, 'HEAD')))
      throw new Error(
        `The worktree has left ${ownBranch(path)}, which has commits of its own. Switch back to it, or keep the branch.`,
      )
  }
  const refs = Object.fromEntries(loose.map((commit) => [savedRef(basename(path), commit), commit]))
  const saved = loose.length > 0 ? { saved: Object.keys(refs) } : {}
  const removal = { kind: 'remove', worktree, snapshot } as const

  switch (action) {
    case 'merge': {
      const merge = await prepareMerge(main, worktree, work, finish.target)
      const outcome = { action, target: merge.branch, commit: merge.to, ...saved }
      return { ...removal, refs, merge, branchTip, outcome }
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
  if (await inside('ls-files', '--unmerged'))
    throw new Error('The worktree has conflicts of its own. Have them resolved first.')
  // Its files have only the commits that were replayed so far.
  for (const state of ['rebase-merge', 'rebase-apply']) {
    if (await exists(await gitPath(inside, state)))
      throw new Error('The worktree is in the middle of a rebase. Have it finished or aborted first.')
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
    if (leaked.length > 0)
      throw new Error(
        `The agent committed ${listed(leaked)}, which .worktreeinclude copied. Have it taken out of those commits first.`,
      )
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
  if (!(await isWhole(main, path)) || (await isLocked(path))) return undefined
  const inside = main.with({ cwd: path })
  const [changes, visited, branchTip] = await Promise.all([
    inside('status', '--porcelain', '--untracked-files=all', '--ignore-submodules=none'),
    // A commit on a branch that the agent has since left is work too.
    orNothing(inside('reflog', '--format=%gs', 'HEAD')),
    commitAt(main, `refs/heads/${ownBranch(path)}`),
  ])
  if (changes !== '' || branchTip !== base || /^commit/m.test(visited ?? '')) return undefined
  const snapshot = await snapshotOf(main, worktree)
  const isAtBase = snapshot.head === base && snapshot.files === (await main('rev-parse', `${base}^{tree}`))
  if (!isAtBase || (await looseWork(inside, snapshot)).length > 0) return undefined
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
  for await (const file of notFromSetup(path, ignored)) {
    if (!copied.has(file)) return true
    const difference = inside('diff', '--no-index', '--quiet', '--', join(mainCheckout, file), file)
    if ((await orNothing(difference)) === undefined) return true
  }
  return false
}

async function isLocked(path: string): Promise<boolean> {
  const gitFolder = await gitFolderOf(path)
  return gitFolder !== undefined && exists(join(gitFolder, 'locked'))
}

/** The first half of a removal, which the user can stop. */
export async function putWorkAway(main: Git, { refs, merge }: Removal): Promise<void> {
  for (const [ref, commit] of Object.entries(refs)) await main('update-ref', ref, commit)
  if (merge) await fastForward(main, merge)
}

/**
 * The second half, which goes by what is on disk and so can follow a crash at any point, its own too. If the work
 * has arrived, the worktree goes. If not, the worktree stays and the main checkout is put back.
 */
export async function settleRemoval(main: Git, removal: Removal): Promise<'removed' | 'undone' | 'changed'> {
  const { worktree, refs, merge, branchTip } = removal
  const { path } = worktree
  const destinations = { ...refs, ...(merge && { [`refs/heads/${merge.branch}`]: merge.to }) }
  for (const [ref, commit] of Object.entries(destinations)) {
    if (await isAncestor(main, commit, ref)) continue
    if (merge) await undoFastForward(main, merge)
    return 'undone'
  }
  if (merge) {
    await noteMerge(main, merge.to)
    await followSubmodules(main, merge)
  }
  if ((await exists(path)) && !(await isAsRecorded(main, removal))) return 'changed'
  await clearAway(main, path)
  const branch = ownBranch(path)
  const isFree = branchTip && (await checkoutsOf(main, branch)).length === 0
  if (isFree && (await commitAt(main, `refs/heads/${branch}`)) === branchTip)
    await main('update-ref', '-d', `refs/heads/${branch}`, branchTip)
  await emptyTrash(path)
  return 'removed'
}

/** Someone may have worked in the folder since the snapshot, during a slow hook or after a crash. */
async function isAsRecorded(main: Git, { worktree, snapshot, refs, outcome }: Removal): Promise<boolean> {
  if (!(await isWhole(main, worktree.path))) return false
  if (!outcome) return (await prepareCleanUp(main, worktree)) !== undefined
  const now = await snapshotOf(main, worktree)
  // Keeping moves the branch that HEAD is on, under an index that is then out of date.
  const isKept = Object.values(refs).includes(now.head)
  return (
    now.files === snapshot.files && (isKept || (now.head === snapshot.head && now.staged === snapshot.staged))
  )
}
