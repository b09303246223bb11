// Every command gets a new shell, so `cd` lasts as a field of its result, and comes back as the next call's `cwd`.
import { realpath } from 'node:fs/promises'
import { resolve } from 'node:path'
import type { Call } from '#shared/tool-calls'
import { isWithin } from '../../../platform/paths'
import { withPath } from '../calls/paths'

/** The input that names where a tool works, for those that may leave it out. */
const FOLDER_KEYS = new Map([
  ['Bash', 'cwd'],
  ['Glob', 'path'],
  ['Grep', 'path'],
])

/** The call with the folder that it will run in, so that hooks, the gate, the card and a later replay all have it. */
export function inShellFolder<C extends Call>(call: C, folder: string | null): C {
  if (folder === null) return call
  const key = FOLDER_KEYS.get(call.name)
  const placed = key ? { ...call, input: { ...call.input, [key]: call.input[key] ?? folder } } : call
  return withPath(placed, (path) => resolve(folder, path))
}

/** The real path of a folder in which a shell may be, or why it may not. */
export async function locate(
  folder: string,
  workingFolders: readonly string[],
): Promise<{ real: string; fault?: undefined } | { fault: string }> {
  const [real, ...allowed] = await Promise.all(
    [folder, ...workingFolders].map((each) => realpath(each).catch(() => undefined)),
  )
  if (real === undefined) return { fault: `${folder} does not exist` }
  return allowed.some((each) => each !== undefined && isWithin(real, each))
    ? { real }
    : { fault: `${folder} is outside the working folders` }
}
