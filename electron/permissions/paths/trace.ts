import { dirname, isAbsolute, join, resolve } from 'node:path/posix'
import { linkTarget, realPath } from './disk'

/** Where a path leads. None of it has to exist. */
export interface Trace {
  /** The path as written, normalised. */
  written: string
  /** Its last name in its real folder: the link itself, if it is one. */
  entry: string
  real: string
  /** These three, and the path's spelling at each link on the way. */
  names: string[]
}

const MAX_LINKS = 40

/** Follows links a name at a time, since realpath gives up at a dangling link or a file yet to be made. */
export function pathTracer(): (path: string) => Promise<Trace> {
  const links = new Map<string, Promise<string | undefined>>()
  const linkAt = (path: string): Promise<string | undefined> => {
    const link = links.get(path) ?? linkTarget(path)
    links.set(path, link)
    return link
  }
  return async (path) => {
    // Most paths exist and have no link in them, which one call can tell.
    if ((await realPath(path)) === path) return { written: path, entry: path, real: path, names: [path] }
    const pending = namesIn(path)
    const hops: string[] = []
    let real = '/'
    let entry: string | undefined
    for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
      const next = name === '..' ? dirname(real) : join(real, name)
      if (pending.length === 0) entry ??= next
      const link = hops.length < MAX_LINKS ? await linkAt(next) : undefined
      if (link === undefined) {
        real = next
        continue
      }
      hops.push(resolve(next, pending.join('/')))
      pending.unshift(...namesIn(link))
      if (isAbsolute(link)) real = '/'
    }
    const written = resolve(path)
    entry ??= real
    return { written, entry, real, names: [...new Set([written, ...hops, entry, real])] }
  }
}

function namesIn(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.')
}
