import { realpath, stat } from 'node:fs/promises'
import { relative } from 'node:path'
import { isWithin } from '../../../../config/paths'
import { isAbsent } from '../../../../config/reading/text-file'
import type { ToolContext } from '../tool'

/** Where a search starts. */
export interface SearchRoot {
  path: string
  isFolder: boolean
  /** Whether the agent may learn of this file under the root, by the name given or by its real one. */
  shows: (file: string) => boolean
}

/** Undefined if nothing is at the path. */
export async function searchRoot(path: string, context: ToolContext): Promise<SearchRoot | undefined> {
  const stats = await stat(path).catch((error: unknown) => {
    if (!isAbsent(error)) throw error
  })
  if (!stats) return undefined
  if (!stats.isDirectory() && !stats.isFile())
    throw new Error(`${path} is neither a folder nor a regular file.`)
  const real = await realpath(path)
  return {
    path,
    isFolder: stats.isDirectory(),
    shows: (file) =>
      !context.isHidden(file) && (real === path || !context.isHidden(real + file.slice(path.length))),
  }
}

/** Short where it can be, and always a path that Read takes. */
export function shownPath(path: string, cwd: string): string {
  return isWithin(path, cwd) ? relative(cwd, path) : path
}
