import { realpath } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { conflict, TreelineError } from '#shared/errors'
import { coded, firstFew, joined } from '#shared/language/coded'
import { describeOutcome } from '#shared/merging'
import type { WorktreeOutcome } from '#shared/review'
import { deleteWorktree, isComplete } from './add'
import { WITHOUT_HOOKS, writeCommit, type Committer } from './commit'
import { checkoutsOf, commitAt, ownFile, isAncestor, orUndefined, type Git } from './git'
import { ownIgnoredFiles, planSetAside, setAside } from './ignored'
import { setupEndedAt } from './setup'
import {
  checkFastForward,
  fastForward,
  followSubmodules,
  undoFastForward,
  unmergedIn,
  type FastForward,
} from './merge'
import { commitWork, plainCommit, type MergedWork } from './merge-result'
import { isAmong } from './paths'
import {
  danglingWork,
  moveToCommit,
  savedRefs,
  snapshotOf,
  workIn,
  type Snapshot,
  type Work,
} from './snapshot'
import { emptyTrash, exists, gitFolderOf, recordMerge, ownBranch, type Worktree } from './worktree'

/** A plan to save a worktree's work and then remove it, if it is ours. Every commit that it names exists already. */
export interface Removal {
  kind: 'remove'
  worktree: Worktree
  /** The worktree is removed only if it still looks like this. */
  snapshot: Snapshot
  /** The refs to write, and their commits. */
  refs: Record<string, string>
  merge?: FastForward
  /** The merge runs none of its target's hooks, such as post-merge. */
  skipsHooks?: boolean
  /** The commit of the snapshot's files, to which a worktree that stays is moved. */
  work?: string
  /** The tip of the worktree's own branch, if that is to be deleted. */
  branchTip?: string
  /** None for a worktree that holds no work. */
  outcome?: WorktreeOutcome
}

export type Finish = Removal & { outcome: WorktreeOutcome }

/** Reads the work that the action would take, or says why it cannot. */
export async function workFor(
  main: Git,
  worktree: Worktree,
  action: WorktreeOutcome['action'] | 'commit',
): Promise<Work> {
  const { path, isForeign, removed, outcome } = worktree
  if (removed && outcome)
    throw new TreelineError('conflict', joined([coded('worktree.gone', { path }), describeOutcome(outcome)]))
  if (removed || !(await isComplete(main, path))) throw conflict('worktree.incomplete', { path })
  if (isForeign && (action === 'keep' || action === 'discard')) throw conflict('worktree.notOurs')
  // A lock only guards against removal.
  if (!isForeign && action !== 'commit' && (await isLocked(path))) throw conflict('worktree.locked')
  const work = await workIn(main, worktree)
  if (action !== 'discard') await checkCommittable(main.with({ cwd: path }), work.snapshot)
  return work
}

async function checkCommittable(inside: Git, snapshot: Snapshot): Promise<void> {
  const unresolved = await unresolvedIn(inside, snapshot)
  if (unresolved.length > 0) throw conflict('worktree.conflicted', { paths: firstFew(unresolved) })
  // During a rebase the files lack the commits that have yet to be replayed.
  for (const state of ['rebase-merge', 'rebase-apply']) {
    if (await exists(await ownFile(inside, state))) throw conflict('worktree.rebasing')
  }
}

/** An agent that may edit files may not be allowed `git add`, so editing what a merge left resolves it too. */
async function unresolvedIn(inside: Git, { merging, files }: Snapshot): Promise<string[]> {
  const unmerged = await unmergedIn(inside)
  if (unmerged.length === 0 || !merging?.length) return unmerged
  const edited = await orUndefined(inside('diff-tree', '-z', '-r', '--name-only', 'AUTO_MERGE', files))
  return unmerged.filter((path) => !edited?.split('\0').includes(path))
}

async function removalOf(
  main: Git,
  { worktree, snapshot }: Work,
  toSave: string[],
  outcome: WorktreeOutcome,
  destination: Record<string, string> = {},
): Promise<Finish> {
  const refs = savedRefs(worktree, toSave)
  const saved = toSave.length > 0 && { saved: Object.keys(refs) }
  const ignored = worktree.isForeign ? undefined : await planSetAside(main, worktree)
  return {
    kind: 'remove',
    worktree,
    snapshot,
    refs: { ...refs, ...destination },
    outcome: { ...outcome, ...saved, ...(ignored && { ignored }) },
  }
}

export async function prepareMerge(main: Git, work: Work, merged: MergedWork): Promise<Finish> {
  const { commit, superseded, merge } = merged
  await checkFastForward(main, merge)
  const outcome = { action: 'merge', target: merge.branch, commit: merge.to } as const
  const removal = await removalOf(main, work, [...work.loose, ...superseded], outcome)
  return { ...removal, merge, work: commit, branchTip: work.branchTip }
}

/** It only puts the work away, so no hook runs, and a key that cannot sign does not stop it. */
export async function prepareKeep(main: Git, work: Work, message: string): Promise<Finish> {
  const committer: Committer = async (draft) =>
    (await orUndefined(writeCommit(main, draft))) ??
    writeCommit(main.with({ config: ['commit.gpgSign=false'] }), draft)
  const { commit } = await commitWork(main, work, message, committer)
  const branch = await branchToKeep(main, work.worktree.path, commit)
  return removalOf(main, work, work.loose, { action: 'keep', branch }, { [`refs/heads/${branch}`]: commit })
}

export async function prepareDiscard(main: Git, work: Work, message: string): Promise<Finish> {
  const { worktree, branchTip, loose } = work
  const commit = await plainCommit(main, work, message)
  const isLeft = branchTip && branchTip !== worktree.base && !(await isAncestor(main, branchTip, commit))
  const ref = `refs/treeline/discarded/${basename(worktree.path)}-${commit.slice(0, 8)}`
  const toSave = isLeft ? [...loose, branchTip] : loose
  return {
    ...(await removalOf(main, work, toSave, { action: 'discard', ref }, { [ref]: commit })),
    branchTip,
  }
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

/** The removal of a subagent's worktree that holds no work, or undefined if it holds some. */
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
  const isAtBase = snapshot.head === base && snapshot.isCommitted
  if (!isAtBase || (await danglingWork(inside, snapshot)).length > 0) return undefined
  if ((await ownIgnoredFiles(main, worktree, await setupEndedAt(path))).length > 0) return undefined
  return { kind: 'remove', worktree, snapshot, refs: {}, branchTip }
}

async function isLocked(path: string): Promise<boolean> {
  const gitFolder = await gitFolderOf(path)
  return gitFolder !== undefined && exists(join(gitFolder, 'locked'))
}

/** The first half of a removal: writes the refs and merges. The user can cancel it. */
export async function saveWork(main: Git, { refs, merge, skipsHooks }: Removal): Promise<void> {
  await writeRefs(main, refs)
  if (merge) await fastForward(skipsHooks ? main.with(WITHOUT_HOOKS) : main, merge)
}

export async function writeRefs(main: Git, refs: Record<string, string>): Promise<void> {
  for (const [ref, commit] of Object.entries(refs)) await main.with(WITHOUT_HOOKS)('update-ref', ref, commit)
}

/**
 * The second half of a removal. It reads only the disk, so it can be repeated after a crash at any point. If the work
 * was saved, it removes the worktree. If not, it keeps the worktree and restores the main checkout.
 */
export async function settleRemoval(
  main: Git,
  removal: Removal,
): Promise<'removed' | 'merged' | 'undone' | 'changed'> {
  const { worktree, snapshot, refs, merge, work, branchTip, outcome } = removal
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
    // Left uncommitted, the merged work would be merged again with the next.
    if (work && (await exists(path))) await moveToCommit(main.with({ cwd: path }), snapshot.files, work)
    return 'merged'
  }
  if (outcome?.ignored) await setAside(path, outcome.ignored)
  await deleteWorktree(main, path)
  const branch = ownBranch(path)
  const isFree = branchTip && (await checkoutsOf(main, branch)).length === 0
  if (isFree && (await commitAt(main, `refs/heads/${branch}`)) === branchTip)
    await main.with(WITHOUT_HOOKS)('update-ref', '-d', `refs/heads/${branch}`, branchTip)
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
  const planned = new Set(outcome.ignored?.paths)
  const ignored = worktree.isForeign ? [] : await ownIgnoredFiles(main, worktree)
  if (!ignored.every((path) => isAmong(planned, path))) return false
  const now = await snapshotOf(main, worktree)
  // "Keep" itself moves the checked-out branch, so HEAD and the index then differ from the snapshot.
  const isKept =
    Object.values(refs).includes(now.head) ||
    (worktree.isForeign === true && now.head === work && work !== snapshot.head)
  return (
    now.files === snapshot.files && (isKept || (now.head === snapshot.head && now.staged === snapshot.staged))
  )
}
