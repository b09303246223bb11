import { readdir, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { codedOf, errorCode, invalid } from '#shared/errors'
import type { FolderListing } from '#shared/protocol'
import { exists } from '../../git/worktree'

const MAX_LISTED = 2000

/** A path that a person typed. A relative path and `~` start from the home folder. */
export function typedPath(typed: string): string {
  return resolve(homedir(), typed.replace(/^~(?=$|[\\/])/, '.'))
}

/** The real path of a folder that a person typed. */
export async function resolveFolder(typed: string): Promise<string> {
  const path = typedPath(typed)
  try {
    if ((await stat(path)).isDirectory()) return await realpath(path)
  } catch (error) {
    if (errorCode(error) === 'ENOENT') throw invalid('folder.missing', { path })
    throw invalid('folder.unreadable', { path, cause: codedOf(error) })
  }
  throw invalid('folder.isFile', { path })
}

/** For the folder picker of a browser tab, which has no native one. */
export async function listFolder(typed: string): Promise<FolderListing> {
  const path = await resolveFolder(typed)
  const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
    throw invalid('folder.unlistable', { path, cause: codedOf(error) })
  })
  const names = entries
    .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || entry.isSymbolicLink()))
    .map(({ name }) => name)
    .sort((a, b) => a.localeCompare(b, undefined, { numeric: true }))
    .slice(0, MAX_LISTED)
  const folders = await Promise.all(
    names.map(async (name) => {
      const child = join(path, name)
      if (!(await exists(`${child}/`))) return []
      return [{ name, path: child, isRepository: await exists(join(child, '.git')) }]
    }),
  )
  return { path, parent: dirname(path) === path ? null : dirname(path), folders: folders.flat() }
}
