import { resolve } from 'node:path'

/** The one reading of a path that the gate and the tools share. `~` is an ordinary name. */
export function resolvePath(path: string, cwd: string): string {
  return resolve(cwd, path)
}
