import { readdir, realpath, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { problemAt, type Problem } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import { cannotRead, hasBrokenLink, isAbsent } from '../../platform/text-file'

export interface FolderEntry {
  path: string
  isFolder: boolean
}

const MAX_ENTRIES = 5000

/** A folder's entries by name, with links followed. Hidden ones are editors' and git's, not the user's. */
export async function listFolder(folder: string, problems: Problem[]): Promise<FolderEntry[]> {
  const skip = async (path: string, error: unknown): Promise<[]> => {
    if (path !== folder || !isAbsent(error) || (await hasBrokenLink(path))) {
      problems.push(problemAt(path, 'error', cannotRead(error)))
    }
    return []
  }
  const found = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => skip(folder, error))
  const entries = await Promise.all(
    found
      .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(async (entry) => {
        const path = join(folder, entry.name)
        try {
          return [{ path, isFolder: (entry.isSymbolicLink() ? await stat(path) : entry).isDirectory() }]
        } catch (error) {
          return skip(path, error)
        }
      }),
  )
  return entries.flat()
}

/** The Markdown files at any depth, shallowest first. A folder that links lead to twice is read once. */
export async function findMarkdown(top: string, problems: Problem[]): Promise<string[]> {
  const entries = await listFolder(top, problems)
  const visited = new Set(
    entries.some(({ isFolder }) => isFolder) ? [await realpath(top).catch(() => top)] : [],
  )
  // The list grows as it is walked.
  for (const { path, isFolder } of entries) {
    if (entries.length > MAX_ENTRIES) break
    if (!isFolder) continue
    const real = await realpath(path).catch(() => path)
    if (visited.has(real)) continue
    visited.add(real)
    for (const entry of await listFolder(path, problems)) entries.push(entry)
  }
  if (entries.length > MAX_ENTRIES) {
    problems.push(problemAt(top, 'error', coded('file.too-many', { limit: MAX_ENTRIES })))
  }
  return entries
    .slice(0, MAX_ENTRIES)
    .filter(({ path, isFolder }) => !isFolder && isMarkdown(path))
    .map(({ path }) => path)
}

export function isMarkdown(path: string): boolean {
  return /\.md$/i.test(path)
}

export function isReadme(path: string): boolean {
  return /(?:^|[-_.])readme(?:[._][\w-]+)?\.md$/i.test(basename(path))
}
