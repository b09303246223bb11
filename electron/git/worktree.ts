import { randomUUID } from 'node:crypto'
import { lstat, mkdir, readFile, realpath, rename, rm, stat } from 'node:fs/promises'
import { basename, dirname, join, normalize, relative, resolve } from 'node:path'
import { codedOf, errorCode, invalid } from '#shared/errors'
import type { WorkSummary, WorktreeOutcome } from '#shared/review'
import { findProject } from './project'
import {
  commitAt,
  commonFolder,
  isAncestor,
  isBare,
  isNoRepository,
  orUndefined,
  UNTRANSLATED,
  type Git,
} from './git'

export interface Worktree {
  /** Tells it from earlier and later worktrees of the same name. Each one that is `removed` has it. */
  id?: string
  path: string
  branch: string
  /** In a bare repository, the folder that the session was started from. */
  mainCheckout: string
  /** Recognises the main checkout after a move. */
  identity?: string
  /** The commit that it started from. */
  base: string
  /** The branch that the user started it from, and that it is merged into by default. */
  target?: string
  /** The folder does not exist, and is created when its agent next runs. */
  removed: boolean
  /** Treeline did not make it, and so never removes it. */
  isForeign?: true
  /** What became of its work, if the user had it removed. */
  outcome?: WorktreeOutcome
  /** The commit that was last kept, from which its branch can be made again. */
  keptAt?: string
  /** Since then, a later worktree of the same name has taken over its branch. */
  hasLostBranch?: true
  /** Its last commit that a merged pull request took. Only what came later is still to review. */
  landed?: string
  /** The work that it held when it was last looked at. */
  work?: WorkSummary
}

export interface WorktreeRequest {
  name: string
  /** A folder in the repository. */
  from: string
  base: 'default-branch' | 'head' | { ref: string }
}

/** A worktree, and the folder in it that corresponds to the one it was asked for from. */
export interface Placement {
  worktree: Worktree
  cwd: string
}

/** The last merge into a branch other than the default one. */
export const LAST_MERGE = 'refs/treeline/last-merge'

const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]{0,63}$/u
const NO_BRANCH_NAME = /\.\.|\.(?:lock)?$/

/** Decides where a worktree lies and starts. It writes nothing, so a session that is never stored leaves nothing. */
export async function planWorktree(git: Git, { name, from, base }: WorktreeRequest): Promise<Placement> {
  if (!NAME.test(name)) throw invalid('worktree.badName', { name })
  if (NO_BRANCH_NAME.test(name)) throw invalid('worktree.badBranchName', { name })
  const top = await topOf(git.with(UNTRANSLATED), from).catch((error: unknown) => {
    if (isNoRepository(error)) throw invalid('worktree.noRepository', { folder: from })
    throw invalid('worktree.badRepository', { folder: from, cause: codedOf(error) })
  })
  const project = await findProject(top)
  const mainCheckout = project.root === top ? project.trustFolder : top
  const path = join(mainCheckout, '.claude', 'worktrees', name)
  const worktree: Worktree = {
    id: randomUUID(),
    path,
    branch: ownBranch(path),
    mainCheckout,
    identity: await identityOf(mainCheckout),
    base: await findBase(git, mainCheckout, base),
    target: typeof base === 'object' ? await branchNamedBy(git, base.ref) : undefined,
    removed: true,
  }
  return { worktree, cwd: join(path, relative(top, await realpath(from))) }
}

/** Its work was merged, kept or discarded. A folder that is there now belongs to a later session of the same name. */
export function isPutAway({ removed, outcome }: Worktree): boolean {
  return removed && outcome !== undefined
}

/** The branch that Treeline makes for a worktree, and the only one that it ever deletes. */
export function ownBranch(path: string): string {
  return `worktree-${basename(path)}`
}

async function topOf(git: Git, from: string): Promise<string> {
  return (await isBare(git)) ? realpath(from) : normalize(await git('rev-parse', '--show-toplevel'))
}

async function findBase(git: Git, mainCheckout: string, base: WorktreeRequest['base']): Promise<string> {
  if (typeof base === 'object') {
    const named = base.ref.startsWith('-') ? undefined : await commitAt(git, base.ref)
    if (!named) throw invalid('worktree.badBase', base)
    return named
  }
  const main = git.with({ cwd: mainCheckout })
  const commit = base === 'head' ? await commitAt(git, 'HEAD') : await defaultBase(main)
  if (commit) return commit
  throw invalid('worktree.noCommit')
}

/** The local branch for `release`, `origin/release` or `release~2`, though it may not exist. None for a tag or a commit. */
async function branchNamedBy(git: Git, ref: string): Promise<string | undefined> {
  const name = await orUndefined(git('rev-parse', '--symbolic-full-name', ref.replace(/[~^].*/, '')))
  return name?.match(/^refs\/(?:heads|remotes\/[^/]+)\/(.+)/)?.[1]
}

/** The default branch, unless work was merged into the main checkout's branch that the default one lacks. */
async function defaultBase(main: Git): Promise<string | undefined> {
  const [tip, merged] = await Promise.all([defaultTip(main), commitAt(main, LAST_MERGE)])
  const isAhead =
    tip && merged && !(await isAncestor(main, merged, tip)) && (await isAncestor(main, merged, 'HEAD'))
  return tip && !isAhead ? tip : commitAt(main, 'HEAD')
}

/** The local default branch, or the remote's if the local one is only behind it. */
async function defaultTip(git: Git): Promise<string | undefined> {
  const [remoteHead, configured] = await Promise.all([
    orUndefined(git('symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD')),
    orUndefined(git('config', 'init.defaultBranch')),
  ])
  const names = [
    remoteHead?.slice('refs/remotes/origin/'.length),
    configured,
    'main',
    'master',
    'trunk',
    'develop',
  ]
  for (const name of names.filter((each) => each !== undefined)) {
    const [local, remote] = await Promise.all([
      commitAt(git, `refs/heads/${name}`),
      commitAt(git, `refs/remotes/origin/${name}`),
    ])
    if (remote && (local ? await isAncestor(git, local, remote) : name === names[0])) return remote
    if (local) return local
  }
  return undefined
}

/** Lets the next worktree start with a merge that went elsewhere than to the default branch. */
export async function recordMerge(git: Git, commit: string): Promise<void> {
  const tip = await defaultTip(git)
  if (tip && !(await isAncestor(git, commit, tip))) await git('update-ref', LAST_MERGE, commit)
}

/** An id that stays the same when a folder is renamed or moved on its disk, and differs for a copy. */
export async function identityOf(folder: string): Promise<string | undefined> {
  const stats = await stat(folder, { bigint: true }).catch(() => undefined)
  return stats && `${stats.ino}:${stats.birthtimeNs}`
}

/** Where the `.git` file of a linked worktree points: git's own folder for that worktree. */
export async function gitFolderOf(path: string): Promise<string | undefined> {
  const pointer = await readOptional(join(path, '.git'))
  return pointer === undefined ? undefined : resolve(path, pointer.replace(/^gitdir:/, '').trim())
}

/** Git's folders for a repository's linked worktrees lie in this one. */
export async function worktreeRecordsOf(main: Git): Promise<string> {
  return join(await commonFolder(main), 'worktrees')
}

function trashOf(path: string): string {
  return join(dirname(path), '.removed')
}

/** A rename is atomic, so a crash cannot leave a half-deleted worktree that looks like the user's edits. */
export async function moveToTrash(path: string): Promise<void> {
  if (!(await exists(path))) return
  await mkdir(trashOf(path), { recursive: true })
  await rename(path, join(trashOf(path), randomUUID()))
}

/** What cannot be deleted now, such as a read-only folder, is tried again with the next removal. */
export async function emptyTrash(path: string): Promise<void> {
  await rm(trashOf(path), { recursive: true, force: true }).catch(() => undefined)
}

export function exists(path: string): Promise<boolean> {
  return lstat(path).then(
    () => true,
    () => false,
  )
}

export function readOptional(file: string): Promise<string | undefined> {
  return readFile(file, 'utf8').catch((error: unknown) => {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(String(errorCode(error)))) return undefined
    throw error
  })
}

/** The linked worktree that a folder is in, as one that Treeline did not make. It starts git only if there is one. */
export async function findWorktree(
  folder: string,
  gitIn: (cwd: string) => Git,
): Promise<Worktree | undefined> {
  const { root: path, trustFolder } = await findProject(folder)
  const gitFolder = await gitFolderOf(path)
  if (!gitFolder || basename(dirname(gitFolder)) !== 'worktrees') return undefined
  // A bare repository has no main checkout, and stands in for one.
  const mainCheckout = trustFolder === path ? dirname(dirname(gitFolder)) : trustFolder
  const git = gitIn(path)
  const [branch, head] = await Promise.all([
    git('branch', '--show-current'),
    git('rev-parse', '--verify', 'HEAD'),
  ])
  return {
    path,
    branch: branch || head.slice(0, 8),
    mainCheckout,
    identity: await identityOf(mainCheckout),
    base: (await orUndefined(gitIn(mainCheckout)('merge-base', 'HEAD', head))) ?? head,
    removed: false,
    isForeign: true,
  }
}
