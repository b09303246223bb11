import { basename, join } from 'node:path'
import { messageOf, TreelineError } from '#shared/errors'
import type { WorktreeOutcome } from '#shared/review'
import type { Environment } from '#shared/session-options'
import { listed } from '#shared/text'
import { gitIn, orNothing, type Git } from './git'
import { withScratchIndex } from './scratch-index'
import { exists, type Worktree } from './worktree'

/** Throwing work away must not wait for git to be told who the user is. */
const AS_TREELINE = ['-c', 'user.name=Treeline', '-c', 'user.email=treeline@localhost']

export interface Finish {
  action: WorktreeOutcome['action']
  /** The branch that the user means to merge into. */
  target?: string
  /** For the commit that takes whatever is uncommitted. */
  message: string
}

/** Puts all of a worktree's work into a commit that a ref holds, and only then removes its folder. */
export async function finishWorktree(
  worktree: Worktree,
  finish: Finish,
  env: Environment,
): Promise<WorktreeOutcome> {
  const main = gitIn(worktree.mainCheckout, env)
  let outcome: WorktreeOutcome
  try {
    await checkRemovable(worktree, finish, gitIn(worktree.path, env))
    const work = await withScratchIndex(worktree.path, env, (git) => commitAll(git, worktree, finish))
    outcome = await putAway(main, worktree, work, finish)
  } catch (error) {
    throw new TreelineError('conflict', `Nothing was changed. ${messageOf(error)}`)
  }
  try {
    await main('worktree', 'remove', '--force', worktree.path)
    if (outcome.action !== 'keep') await main('update-ref', '-d', `refs/heads/${worktree.branch}`)
  } catch (error) {
    const place = 'ref' in outcome ? outcome.ref : 'branch' in outcome ? outcome.branch : outcome.target
    throw new TreelineError(
      'conflict',
      `The work is in ${place}, but the worktree could not be removed: ${messageOf(error)}`,
    )
  }
  return outcome
}

async function checkRemovable({ path, branch }: Worktree, { action }: Finish, git: Git): Promise<void> {
  // Without its .git file, git would take the folder for a part of the main checkout.
  if (!(await exists(join(path, '.git')))) throw new Error(`The worktree ${path} is gone.`)
  if (await exists(await git('rev-parse', '--path-format=absolute', '--git-path', 'locked')))
    throw new Error('The worktree is locked. Release it with git worktree unlock.')
  if (await orNothing(git('rev-list', '--max-count=1', `HEAD..refs/heads/${branch}`)))
    throw new Error(`The worktree has left ${branch}, which has commits of its own. Switch back to it first.`)
  if (action !== 'discard' && (await git('ls-files', '--unmerged')))
    throw new Error('The worktree has conflicts of its own. Have them resolved first.')
}

/** A commit of every file that git does not ignore. No branch moves to it. */
async function commitAll(git: Git, { path }: Worktree, { action, message }: Finish): Promise<string> {
  await git('add', '--all')
  const entries = (await git('ls-files', '-z', '--stage')).split('\0')
  for (const link of entries.filter((entry) => entry.startsWith('160000 '))) {
    const folder = link.slice(link.indexOf('\t') + 1)
    if (await exists(join(path, folder, '.git')))
      throw new Error(`${folder} is a repository of its own, whose work a commit here cannot hold.`)
  }
  const tree = await git('write-tree')
  const isCommitted = tree === (await git('rev-parse', 'HEAD^{tree}'))
  const author = action === 'discard' ? AS_TREELINE : []
  return isCommitted
    ? git('rev-parse', 'HEAD')
    : git(...author, 'commit-tree', tree, '-p', 'HEAD', '-m', message)
}

async function putAway(
  main: Git,
  { path, branch }: Worktree,
  work: string,
  { action, target }: Finish,
): Promise<WorktreeOutcome> {
  if (action === 'merge') return merge(main, branch, work, target)
  const ref =
    action === 'keep'
      ? `refs/heads/${branch}`
      : `refs/treeline/discarded/${basename(path)}-${work.slice(0, 8)}`
  await main('update-ref', ref, work)
  return action === 'keep' ? { action, branch } : { action, ref }
}

/** The merge is worked out apart from any checkout, so the target only ever fast-forwards. */
async function merge(main: Git, branch: string, work: string, wanted?: string): Promise<WorktreeOutcome> {
  const target = await main('branch', '--show-current')
  if (!target) throw new Error('The main checkout is on no branch.')
  if (wanted && wanted !== target) throw new Error(`The main checkout is on ${target} now, not ${wanted}.`)
  if (await main('status', '--porcelain', '--untracked-files=no'))
    throw new Error(`The main checkout has uncommitted changes on ${target}. Commit or stash them first.`)

  const head = await main('rev-parse', 'HEAD')
  const fork = await main('merge-base', head, work)
  let commit = work
  if (fork !== head && fork !== work) {
    const tree = await mergedTree(main, target, head, work)
    commit = await main('commit-tree', tree, '-p', head, '-p', work, '-m', `Merge branch '${branch}'`)
  }
  await main('merge', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-squash', commit)
  return { action: 'merge', target, commit: await main('rev-parse', 'HEAD') }
}

async function mergedTree(main: Git, target: string, head: string, work: string): Promise<string> {
  try {
    const output = await main('merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', head, work)
    return output.replace('\0', '')
  } catch (error) {
    // On a conflict git fails, and lists the files after the tree.
    const { stdout = '' } = (error as Error).cause as { stdout?: string }
    const files = stdout.split('\0').slice(1).filter(Boolean)
    if (files.length === 0) throw error
    throw new Error(`The work conflicts with ${target} in ${listed(files)}.`, { cause: error })
  }
}
