import { conflict } from '#shared/errors'
import { firstFew } from '#shared/language/coded'
import { treeOf, WITHOUT_HOOKS, type Committer } from './commit'
import { entries, isAncestor, orUndefined, type Git } from './git'
import { checkFastForward, mergeTrees, unmergedIn, type FastForward, type Target } from './merge'
import { copiedFiles } from './setup'
import { AS_TREELINE, commitFiles, type Work } from './snapshot'
import { ownBranch } from './worktree'

/** The lines that open and close a conflict. The one between them is also how Markdown underlines a heading. */
const MARKER = '(<{7}|>{7})( |\r?$)'

export interface Wording {
  squash: boolean
  /** The user's own, for every commit that is made. */
  message?: string
  title: string
}

export interface CommittedWork {
  /** The commit of the worktree's files. */
  commit: string
  /** Commits that hold what the result lacks: the history that was squashed, or files as they were before a hook. */
  superseded: string[]
}

export interface MergedWork extends CommittedWork {
  merge: FastForward
}

/** The work as one commit of Treeline's own, for comparing and saving. It runs no hook and needs no identity. */
export function plainCommit(main: Git, { snapshot }: Work, message: string): Promise<string> {
  return commitFiles(main.with({ config: AS_TREELINE }), snapshot, message)
}

/** Commits what is uncommitted, as its author would. It moves no branch and no file. */
export async function commitWork(
  main: Git,
  work: Work,
  message: string,
  committer: Committer,
): Promise<CommittedWork> {
  const { head, merging = [], files, isCommitted } = work.snapshot
  if (isCommitted) return { commit: head, superseded: [] }
  const commit = await committer({ kind: 'commit', tree: files, parents: [head, ...merging], message })
  const isAltered = (await treeOf(main, commit)) !== files
  return { commit, superseded: isAltered ? [await plainCommit(main, work, message)] : [] }
}

/** Makes the commit that the target would move to, or says why there is none. It moves no branch and no file. */
export async function mergeWork(
  main: Git,
  work: Work,
  target: Target,
  { squash, message, title }: Wording,
  committer: Committer,
): Promise<MergedWork> {
  const { worktree, snapshot } = work
  const { from } = target
  const plain = await plainCommit(main, work, title)
  // All that can be known without them comes before the hooks, which may be slow.
  await checkHistory(main, work, target, plain)
  const tree = await mergedTree(main, target, plain)
  await checkForMarkers(main.with({ cwd: worktree.path }), from, tree)
  await checkFastForward(main, { ...target, to: tree })

  if (squash) {
    const parent = await squashedOnto(main, target, worktree.base, plain, committer)
    const isEmpty = tree === (await treeOf(main, parent))
    const to = isEmpty
      ? parent
      : await committer({ kind: 'commit', tree, parents: [parent], message: message ?? title })
    const isWhole =
      !snapshot.merging?.length &&
      tree === (await treeOf(main, to)) &&
      (await isAncestor(main, snapshot.head, parent))
    return { commit: plain, superseded: isWhole ? [] : [plain], merge: { ...target, to } }
  }

  const concluding = snapshot.merging?.length ? `Merge into ${worktree.branch}` : title
  const committed = await commitWork(main, work, message ?? concluding, committer)
  const { commit } = committed
  if (await isAncestor(main, commit, from)) return { ...committed, merge: { ...target, to: from } }
  // A fast-forward over the agent's own commits would leave the user's message nowhere to go.
  const isWorded = message === undefined || commit !== snapshot.head
  if (isWorded && (await isAncestor(main, from, commit)))
    return { ...committed, merge: { ...target, to: commit } }
  const to = await committer({
    kind: 'merge',
    tree: await mergedTree(main, target, commit),
    parents: [from, commit],
    message: message ?? `Merge branch '${worktree.branch}'`,
  })
  return { ...committed, merge: { ...target, to } }
}

/** Commits that the target has yet to pull stay as they are, or it would part from its remote. */
async function squashedOnto(
  main: Git,
  { branch, from }: Target,
  base: string,
  work: string,
  committer: Committer,
): Promise<string> {
  const isUnpulled =
    !(await isAncestor(main, base, from)) && (await isAncestor(main, base, `refs/remotes/origin/${branch}`))
  // A session that joined an older worktree lacks its own base, and would revert it.
  if (!isUnpulled || !(await isAncestor(main, base, work))) return from
  if (await isAncestor(main, from, base)) return base
  const { tree, isClean } = await mergeTrees(main, from, base)
  // A conflict between the two is resolved only in the work.
  if (!isClean || tree === (await treeOf(main, from))) return from
  // In a commit apart from the work, since `git pull --rebase` drops a merge with all that is in it.
  return committer({ kind: 'merge', tree, parents: [from, base], message: `Merge origin/${branch}` })
}

async function checkHistory(main: Git, work: Work, { from }: Target, commit: string): Promise<void> {
  const { worktree, branchTip, snapshot } = work
  const isElsewhere = branchTip && branchTip !== snapshot.head
  if (
    isElsewhere &&
    (await main('rev-list', '--max-count=1', branchTip, '--not', worktree.base, commit, from))
  )
    throw conflict('worktree.leftBranch', { branch: ownBranch(worktree.path) })
  const copied = new Set(await copiedFiles(main, worktree))
  if (copied.size === 0) return
  const commits = [commit, '--not', from, worktree.base]
  const touched = await entries(
    main('log', '-z', '--format=', '--name-only', '--no-renames', '--no-show-signature', ...commits),
  )
  const leaked = [...new Set(touched)].filter((file) => copied.has(file))
  if (leaked.length > 0) throw conflict('merge.includedFiles', { paths: firstFew(leaked) })
}

async function mergedTree(git: Git, { branch, from }: Target, work: string): Promise<string> {
  const fork = await orUndefined(git('merge-base', from, work))
  if (!fork) throw conflict('merge.unrelated', { branch })
  if (fork === from) return treeOf(git, work)
  const { tree, conflicts, isClean } = await mergeTrees(git, from, work)
  if (!isClean)
    throw conflict('merge.conflict', { branch, paths: conflicts.length > 0 ? firstFew(conflicts) : '.' })
  return tree
}

/** Refuses added conflict markers. A file that is meant to hold some says so with git's `conflict-marker-size`. */
export async function checkForMarkers(inside: Git, before: string, after: string): Promise<void> {
  const diff = (...args: string[]): Promise<string> =>
    inside('--literal-pathspecs', 'diff-tree', '-r', '-M', `-G^${MARKER}`, before, after, ...args)
  const paths: string[] = []
  for (const path of await entries(diff('-z', '--name-only'))) {
    if (!new RegExp(`^\\+${MARKER}`, 'm').test(await diff('--unified=0', '--', path))) continue
    const [, , size] = await entries(inside('check-attr', '-z', 'conflict-marker-size', '--', path))
    if (size === 'unspecified' || size === '7') paths.push(path)
  }
  if (paths.length > 0) throw conflict('merge.markers', { paths: firstFew(paths) })
}

/** Begins to merge the target into a worktree whose work is committed, and gives the files that conflict. */
export async function beginMerge(inside: Git, branch: string): Promise<string[]> {
  const options = ['--no-commit', '--no-ff', '--no-squash', '--no-autostash', '--no-overwrite-ignore']
  // A relative `core.hooksPath` would name hooks that the agent can edit.
  await inside
    .with(WITHOUT_HOOKS)('merge', '--quiet', '--strategy=ort', ...options, `refs/heads/${branch}`)
    .catch(async (error: unknown) => {
      if ((await unmergedIn(inside)).length === 0) throw error
    })
  return unmergedIn(inside)
}
