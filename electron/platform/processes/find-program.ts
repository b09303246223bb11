import { homedir } from 'node:os'
import { delimiter, isAbsolute } from 'node:path'
import { whichCommand } from 'which-command'
import type { Environment } from '#shared/session-options'

/** Windows spells it in any case. */
function pathNameIn(env: Environment): string {
  return (process.platform === 'win32' && Object.keys(env).find((name) => /^path$/i.test(name))) || 'PATH'
}

/** Without the entries of PATH, such as `.`, through which a working folder could supply a program. */
export function withAbsolutePath(env: Environment): Environment {
  const name = pathNameIn(env)
  const folders = env[name]?.split(delimiter).filter((folder) => isAbsolute(folder.replace(/^"/, '')))
  if (!folders) return env
  // An empty PATH, too, means the working folder.
  const { [name]: original, ...others } = env
  return folders.length > 0 ? { ...others, [name]: folders.join(delimiter) } : others
}

/** The absolute path of a program, given by its name or by a path from the home folder or the root. */
export function findProgram(program: string, env: Environment): Promise<string | undefined> {
  return whichCommand(program, { cwd: homedir(), path: withAbsolutePath(env)[pathNameIn(env)] ?? '' })
}
