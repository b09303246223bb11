import { access, cp, mkdir, realpath, writeFile } from 'node:fs/promises'
import { dirname, join, normalize, relative } from 'node:path'
import { messageOf, TreelineError } from '#shared/errors'
import type { WorktreeOutcome } from '#shared/review'
import type { Environment } from '#shared/session-options'
import { gitIn, orNothing, type Git } from './git'
import { markSetupDue, notFromSetup } from './setup-state'

export interface Worktree {
  path: string
  branch: string
  mainCheckout: string
  /** The commit that it started from. */
  base: string
  /** Its folder is gone, and is made again if its agent is resumed. */
  removed: boolean
  /** What became of its work, if the user had it removed. */
  outcome?: WorktreeOutcome
}

export interface WorktreeRequest {
  name: string
  /** A folder in the repository. */
  from: string
  base: 'default-branch' | 'head'
}

const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.-]{0,63}$/u
const NO_BRANCH_NAME = /\.\.|\.(?:lock)?$/

/** Makes a worktree, or finds the one of that name. `cwd` is the place in it that corresponds to `from`. */
export async function createWorktree(
  { name, from, base }: WorktreeRequest,
  env: Environment,
): Promise<{ worktree: Worktree; cwd: string }> {
  if (!NAME.test(name)) {
    throw new TreelineError(
      'invalid',
      `A worktree's name takes up to 64 letters, digits, "_", "." and "-", not "${name}".`,
    )
  }
  if (NO_BRANCH_NAME.test(name)) {
    throw new TreelineError(
      'invalid',
      `A worktree's name also names its branch, so it cannot hold ".." or end in "." or ".lock", as "${name}" does.`,
    )
  }
  const git = gitIn(from, env)
  const top = await git('rev-parse', '--show-toplevel').catch((error: unknown) => {
    throw new TreelineError(
      'invalid',
      `A worktree needs a git repository, and ${from} is not in one (${messageOf(error)}).`,
    )
  })
  const mainCheckout = await findMainCheckout(git, top)
  const worktree: Worktree = {
    path: join(mainCheckout, '.claude', 'worktrees', name),
    branch: `worktree-${name}`,
    mainCheckout,
    base: await findBase(git, base),
    removed: false,
  }
  await restoreWorktree(worktree, env)
  const cwd = join(worktree.path, relative(top, await realpath(from)))
  return { worktree, cwd: (await exists(cwd)) ? cwd : worktree.path }
}

/** Makes sure that the worktree is on disk. */
export async function restoreWorktree(worktree: Worktree, env: Environment): Promise<void> {
  const { path, branch, base, mainCheckout } = worktree
  if (await exists(join(path, '.git'))) return
  const git = gitIn(mainCheckout, env)
  await mkdir(dirname(path), { recursive: true })
  // Keeps the worktrees out of the main checkout's status without touching a file of the user's.
  await writeFile(join(dirname(path), '.gitignore'), '*\n', { flag: 'wx' }).catch(() => undefined)
  const hasBranch = await orNothing(git('rev-parse', '--verify', '--quiet', `refs/heads/${branch}`))
  // --force takes over the registration of a worktree whose folder someone deleted.
  await git('worktree', 'add', ...(hasBranch ? ['--force', path, branch] : ['-b', branch, path, base]))
  for (const file of await includedFiles(git, mainCheckout)) {
    await cp(join(mainCheckout, file), join(path, file), { force: false, verbatimSymlinks: true })
  }
  await markSetupDue(path)
}

/** Removes the worktree and its branch if they hold no work, and says whether it did. */
export async function removeIfUnchanged(worktree: Worktree, env: Environment): Promise<boolean> {
  const { path, branch, base, mainCheckout } = worktree
  const inside = gitIn(path, env)
  const outside = gitIn(mainCheckout, env)
  const [changes, commits] = await Promise.all([
    inside('status', '--porcelain', '--untracked-files=all', '--ignore-submodules=none'),
    inside('rev-parse', 'HEAD', `refs/heads/${branch}`),
  ])
  if (changes !== '' || commits.split('\n').some((commit) => commit !== base)) return false
  if (await holdsOwnIgnoredFiles(worktree, env)) return false
  await outside('worktree', 'remove', path)
  await outside('branch', '--delete', '--force', branch)
  return true
}

/** Ignored files are work too, unless they are still as the set-up command or `.worktreeinclude` left them. */
async function holdsOwnIgnoredFiles({ path, mainCheckout }: Worktree, env: Environment): Promise<boolean> {
  const git = gitIn(path, env)
  const ignored = await listUntracked(git, '--exclude-standard')
  if (ignored.length === 0) return false
  const copied = new Set(await includedFiles(gitIn(mainCheckout, env), mainCheckout))
  for await (const file of notFromSetup(path, ignored)) {
    if (!copied.has(file)) return true
    const difference = git('diff', '--no-index', '--quiet', '--', join(mainCheckout, file), file)
    if ((await orNothing(difference)) === undefined) return true
  }
  return false
}

/** The ignored files that `.worktreeinclude` names. */
async function includedFiles(git: Git, mainCheckout: string): Promise<string[]> {
  if (!(await exists(join(mainCheckout, '.worktreeinclude')))) return []
  const [named, ignored] = await Promise.all([
    listUntracked(git, '--exclude-from=.worktreeinclude'),
    listUntracked(git, '--exclude-standard', '--directory'),
  ])
  const isIgnored = (file: string): boolean =>
    ignored.some((entry) => (entry.endsWith('/') ? file.startsWith(entry) : file === entry))
  return named.filter(
    (file) => !file.endsWith('/') && !file.startsWith('.claude/worktrees/') && isIgnored(file),
  )
}

export async function listUntracked(git: Git, ...options: string[]): Promise<string[]> {
  const listing = await git('ls-files', '-z', '--others', '--ignored', ...options)
  return listing.split('\0').filter(Boolean)
}

async function findMainCheckout(git: Git, top: string): Promise<string> {
  const common = await git('rev-parse', '--path-format=absolute', '--git-common-dir')
  // A submodule or a bare repository keeps its data elsewhere, and has no better place than this checkout.
  return normalize(common.endsWith('/.git') ? dirname(common) : top)
}

async function findBase(git: Git, base: WorktreeRequest['base']): Promise<string> {
  const configured = await orNothing(git('config', 'init.defaultBranch'))
  const branches = [configured, 'main', 'master', 'trunk', 'develop'].filter((name) => name !== undefined)
  const defaults = ['refs/remotes/origin/HEAD', ...branches.map((name) => `refs/heads/${name}`)]
  for (const ref of base === 'head' ? ['HEAD'] : [...defaults, 'main-worktree/HEAD']) {
    const commit = await orNothing(git('rev-parse', '--verify', '--quiet', `${ref}^{commit}`))
    if (commit) return commit
  }
  throw new TreelineError(
    'invalid',
    'A worktree needs a commit to start from, and the repository has none yet.',
  )
}

export function exists(path: string): Promise<boolean> {
  return access(path).then(
    () => true,
    () => false,
  )
}
