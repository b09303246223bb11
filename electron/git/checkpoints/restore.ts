import type { Stats } from 'node:fs'
import {
  chmod,
  lstat,
  mkdir,
  readFile,
  readlink,
  realpath,
  rename,
  rm,
  rmdir,
  symlink,
  unlink,
  writeFile,
} from 'node:fs/promises'
import type { Environment } from '#shared/session-options'
import { foldersAbove } from '../paths'
import { blobId, onDisk, type RawPath } from './plumbing'
import type { Difference, Vault } from './vault'

export const LINK = '120000'
export const PROGRAM = '100755'
/** The same each time, so that the next attempt clears away what a crash left. */
const TEMPORARY = '.treeline-restoring'

export interface FileChange extends Difference {
  /** Where the file was private or read-only. */
  permissions?: number
}

export interface Left {
  path: RawPath
  /** Set if it could not be written. */
  error?: unknown
}

/**
 * Changes each file from one version to another, and gives the files that it had to leave: those that are at
 * neither version, lie behind a link or cannot be written. It can be run again after a crash.
 */
export async function restore(
  vault: Vault,
  folder: string,
  changes: readonly FileChange[],
  env: Environment,
): Promise<Left[]> {
  if ((await realpath(folder).catch(() => undefined)) !== folder) return changes.map(({ path }) => ({ path }))
  const left: Left[] = []
  const attempt = async ({ path }: FileChange, work: Promise<boolean>): Promise<void> => {
    try {
      if (!(await work)) left.push({ path })
    } catch (error) {
      left.push({ path, error })
    }
    vault.signal.throwIfAborted()
  }
  // Deletions go first, since a file may take the place of a folder, or a folder that of a file.
  for (const change of changes) if (!change.to) await attempt(change, remove(folder, change))
  const writes = changes.filter(({ to }) => to)
  const ids = writes.map(({ to }) => to?.id ?? '')
  let done = 0
  for await (const bytes of vault.read(ids, env)) {
    const change = writes[done++]
    if (change) await attempt(change, write(folder, change, bytes))
  }
  vault.signal.throwIfAborted()
  return [...left, ...writes.slice(done).map(({ path }) => ({ path }))]
}

async function remove(folder: string, { path, from }: FileChange): Promise<boolean> {
  const parents = foldersAbove(path)
  for (const parent of parents) {
    const stats = await statsOf(onDisk(folder, parent))
    if (stats && !stats.isDirectory()) return true
  }
  const file = onDisk(folder, path)
  const stats = await statsOf(file)
  if (stats && !stats.isDirectory()) {
    if ((await idOf(file, stats)) !== from?.id) return false
    await unlink(file)
  }
  // Only a folder that is now empty can be removed this way.
  for (const parent of parents.toReversed()) await rmdir(onDisk(folder, parent)).catch(() => undefined)
  return true
}

async function write(
  folder: string,
  { path, from, to, permissions }: FileChange,
  bytes: Buffer,
): Promise<boolean> {
  const parents = foldersAbove(path)
  for (const parent of parents) {
    const stats = await statsOf(onDisk(folder, parent))
    if (!stats) await mkdir(onDisk(folder, parent))
    else if (!stats.isDirectory()) return false
  }
  const file = onDisk(folder, path)
  const temporary = onDisk(folder, path.replace(/[^/]+$/, TEMPORARY))
  await rm(temporary, { force: true })
  const stats = await statsOf(file)
  if (stats?.isDirectory()) await rmdir(file)
  else if (![from?.id, to?.id].includes(stats && (await idOf(file, stats)))) return false

  try {
    if (to?.mode === LINK) await symlink(bytes, temporary)
    else {
      const isProgram = to?.mode === PROGRAM
      const mode = permissions ?? (stats?.isFile() ? stats.mode & 0o777 : undefined)
      await writeFile(temporary, bytes, { flag: 'wx', mode: mode ?? (isProgram ? 0o777 : 0o666) })
      if (mode !== undefined) await chmod(temporary, withExecution(mode, isProgram))
    }
    // Renaming replaces a link, where writing would follow it.
    await rename(temporary, file)
  } catch (error) {
    await rm(temporary, { force: true })
    throw error
  }
  return true
}

/** Whoever may read a program may run it. */
function withExecution(mode: number, isProgram: boolean): number {
  if (!isProgram) return mode & ~0o111
  return mode & 0o100 ? mode : mode | ((mode & 0o444) >> 2)
}

export function statsOf(path: Buffer): Promise<Stats | undefined> {
  return lstat(path).catch(() => undefined)
}

async function idOf(path: Buffer, stats: Stats): Promise<string> {
  if (stats.isSymbolicLink()) return blobId(await readlink(path, 'buffer'))
  return stats.isFile() ? blobId(await readFile(path)) : 'no file'
}
