import { readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join, resolve } from 'node:path'
import { lineage } from '../platform/paths'

/** Where a working folder belongs. Paths are real: no part of them is a link. */
export interface Project {
  cwd: string
  /** The top of the repository or linked worktree, or `cwd` outside any. */
  root: string
  /** Whose trust and settings apply: a linked worktree's main checkout, otherwise `root`. */
  trustFolder: string
}

const MAX_POINTER_BYTES = 8192

/** Reads git's own files rather than start git, since every session start waits for this. */
export async function findProject(folder: string): Promise<Project> {
  const cwd = await realPathOf(folder)
  for (const root of lineage(cwd)) {
    const git = await stat(join(root, '.git')).catch(() => undefined)
    if (!git) continue
    const mainCheckout = git.isFile() ? await mainCheckoutOf(root) : undefined
    return { cwd, root, trustFolder: mainCheckout ?? root }
  }
  return { cwd, root: cwd, trustFolder: cwd }
}

/** The path with its links followed. Of one that does not exist, the part that does is followed. */
export async function realPathOf(path: string): Promise<string> {
  const absolute = resolve(path)
  const parent = dirname(absolute)
  if (parent === absolute) return absolute
  return realpath(absolute).catch(async () => join(await realPathOf(parent), basename(absolute)))
}

/** Undefined for a submodule and for a bare repository's checkouts, which stand on their own. */
async function mainCheckoutOf(root: string): Promise<string | undefined> {
  const common = await repositoryOfWorktree(root)
  if (common === undefined) return undefined
  if (basename(common) === '.git' && !(await isBare(common))) return dirname(common)
  // Such a repository does not say where its checkout is, but an agent's worktree lies inside that.
  const holder = holderOfWorktree(root)
  if (holder === undefined) return undefined
  const dotGit = join(holder, '.git')
  const repositories = [holder, dotGit, await followPointer(dotGit), await repositoryOfWorktree(holder)]
  return repositories.includes(common) ? holder : undefined
}

/** Where a checkout keeps its own index, and what it shares with its worktrees. Neither need exist. */
export async function gitFoldersOf(root: string): Promise<{ own: string; common: string }> {
  const own = (await followPointer(join(root, '.git'))) ?? join(root, '.git')
  return { own, common: (await followPointer(join(own, 'commondir'))) ?? own }
}

/** The folder in whose `.claude/worktrees` this one lies. */
export function holderOfWorktree(root: string): string | undefined {
  const holder = resolve(root, '../../..')
  return dirname(root) === join(holder, '.claude', 'worktrees') ? holder : undefined
}

/** The git folder that a linked worktree shares with the repository's other checkouts. */
async function repositoryOfWorktree(root: string): Promise<string | undefined> {
  const gitFolder = await followPointer(join(root, '.git'))
  if (gitFolder === undefined || basename(dirname(gitFolder)) !== 'worktrees') return undefined
  // Any folder can claim to be a worktree of a trusted repository. Only the repository can confirm it.
  const registered = await followPointer(join(gitFolder, 'gitdir'))
  return registered === join(root, '.git') ? dirname(dirname(gitFolder)) : undefined
}

async function isBare(gitFolder: string): Promise<boolean> {
  const files = ['config', 'config.worktree'].map((name) =>
    readFile(join(gitFolder, name), 'utf8').catch(() => ''),
  )
  return /^\s*bare\s*(?:=\s*(?:true|yes|on|1)\s*)?(?:[#;].*)?$/im.test((await Promise.all(files)).join('\n'))
}

async function followPointer(file: string): Promise<string | undefined> {
  try {
    const stats = await stat(file)
    if (!stats.isFile() || stats.size > MAX_POINTER_BYTES) return undefined
    const target = (await readFile(file, 'utf8')).replace(/^gitdir:/, '').trim()
    return await realpath(resolve(dirname(file), target))
  } catch {
    return undefined
  }
}
