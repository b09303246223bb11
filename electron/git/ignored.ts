// What git ignores in a worktree is in no commit, so it is set aside when the worktree is removed.
import { randomUUID } from 'node:crypto'
import { lstat, mkdir, readdir, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { SetAside } from '#shared/review'
import { makeRoomFor } from './add'
import { orUndefined, type Git } from './git'
import { foldersAbove, isAmong } from './paths'
import { copiedFiles, listIgnored } from './setup'
import { submodulesOf } from './submodules'
import { exists, type Worktree } from './worktree'

/** npm, pnpm and Yarn each write one of these into `node_modules` when an install ends. */
const INSTALL_RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml']
const CACHE = /(?:^|\/)(?:__pycache__|node_modules\/\.(?:cache|tmp|vite[^/]*))$/

/**
 * The ignored files and folders that hold something which cannot be made again. A cache does not, and nor does what
 * is still as an install or `.worktreeinclude` left it, or was last written before `since`. A folder ends in a slash.
 */
export async function ownIgnoredFiles(main: Git, worktree: Worktree, since = 0): Promise<string[]> {
  const { path: top, mainCheckout } = worktree
  const inside = main.with({ cwd: top })
  const copied = new Set(await copiedFiles(main, worktree))
  const { birthtimeMs: addedAt } = await lstat(top)

  const isOwn = async (path: string, madeAt: number): Promise<boolean> => {
    if (CACHE.test(path)) return false
    const stats = await lstat(join(top, path))
    if (copied.has(path)) {
      const difference = inside('diff', '--no-index', '--quiet', '--', join(mainCheckout, path), path)
      return (await orUndefined(difference)) === undefined
    }
    // A file that is moved here keeps its time of writing. pnpm's hard links touch the other time.
    if (!stats.isDirectory()) return (stats.nlink > 1 ? stats.mtimeMs : stats.ctimeMs) > madeAt
    const names = await readdir(join(top, path))
    if (names.includes('CACHEDIR.TAG')) return false
    // The files of a folder that is moved here keep all their times.
    if (stats.birthtimeMs < addedAt) return true
    const records = names.filter((name) => INSTALL_RECORDS.includes(name))
    const times = await Promise.all(records.map(async (name) => (await lstat(join(top, path, name))).ctimeMs))
    for (const name of names) if (await isOwn(`${path}/${name}`, Math.max(madeAt, ...times))) return true
    return false
  }

  const own = new Set<string>()
  for (const entry of [...(await ignoredIn(inside, top)), ...copied]) {
    if (isAmong(own, entry) || (copied.has(entry) && !(await exists(join(top, entry))))) continue
    // What cannot be read may be anything.
    if (await isOwn(entry.replace(/\/$/, ''), since).catch(() => true)) own.add(entry)
  }
  return [...own]
}

/** With those of its submodules. */
async function ignoredIn(git: Git, top: string): Promise<string[]> {
  const inside = git.with({ cwd: top })
  const found = await listIgnored(inside, '--exclude-standard', '--directory')
  for (const path of (await submodulesOf(git, top)).keys()) {
    if (!(await exists(join(top, path, '.git')))) continue
    found.push(...(await ignoredIn(git, join(top, path))).map((entry) => `${path}/${entry}`))
  }
  return found
}

/**
 * The folder lies beside the worktrees, so that a rename reaches it on any file system and whatever the size. It takes
 * the set-up's files too, since nothing tells them from what the user wrote while that ran.
 */
export async function planSetAside(main: Git, worktree: Worktree): Promise<SetAside | undefined> {
  const { path } = worktree
  const paths = await ownIgnoredFiles(main, worktree)
  const folder = join(dirname(path), '.ignored', `${basename(path)}-${randomUUID().slice(0, 8)}`)
  return paths.length > 0 ? { folder, paths } : undefined
}

/** Moves the whole worktree in one step, and only then deletes the rest of it. It can be repeated after a crash. */
export async function setAside(worktree: string, { folder, paths }: SetAside): Promise<void> {
  if (await exists(worktree)) {
    await mkdir(dirname(folder), { recursive: true, mode: 0o700 })
    await makeRoomFor(folder)
    await rename(worktree, folder)
  }
  // On macOS, git and the disk may compose a name's accents differently.
  const kept = new Set(paths.map((path) => path.normalize().replace(/\/$/, '')))
  const above = new Set([...kept].flatMap(foldersAbove))
  const thin = async (below: string): Promise<void> => {
    for (const name of await readdir(join(folder, below))) {
      const path = below + name
      if (kept.has(path.normalize())) continue
      if (above.has(path.normalize())) await thin(`${path}/`)
      // What cannot be deleted, such as a read-only folder, only takes up room.
      else await rm(join(folder, path), { recursive: true, force: true }).catch(() => undefined)
    }
  }
  if (await exists(folder)) await thin('')
}
