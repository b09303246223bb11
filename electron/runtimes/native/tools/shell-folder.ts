// Every command gets a new shell, so `cd` lasts as a field of its result, and comes back as the next call's `cwd`.
import { realpath } from 'node:fs/promises'
import type { Call } from '#shared/tool-calls'
import { isWithin } from '../../../platform/paths'

/** The call with the folder that it will run in, so that hooks, the gate, the card and a later replay all have it. */
export function inShellFolder<C extends Call>(call: C, folder: string | null): C {
  if (call.name !== 'Bash' || folder === null || call.input.cwd !== undefined) return call
  return { ...call, input: { ...call.input, cwd: folder } }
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
