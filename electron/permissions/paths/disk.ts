import type { Stats } from 'node:fs'
import { readdir, readlink, realpath, stat } from 'node:fs/promises'
import { dirname, isAbsolute, join, resolve } from 'node:path/posix'
import { rgPath } from '@vscode/ripgrep'
import { execa } from 'execa'
import ignore from 'ignore'
import { coalesce } from '../../platform/coalesce'
import { hasWildcard, unescapePattern } from '../shell/patterns'
import { foldCase, pathStyle } from './style'

// The gate's reads of the file system. Paths are in POSIX form, and a failed read gives undefined.

export function statsOf(path: string): Promise<Stats | undefined> {
  return tryNative(path, (native) => stat(native))
}

function namesInFolder(path: string): Promise<string[] | undefined> {
  return tryNative(path, (native) => readdir(native))
}

/** Every call of every session asks about the same few folders. */
const realPath = coalesce((path: string) =>
  tryNative(path, async (native) => pathStyle.fromNative(await realpath(native))),
)

/** What the link at `path` holds. On Windows a short name, such as `GIT~1`, is a link to the long one. */
async function linkTarget(path: string): Promise<string | undefined> {
  const target = await tryNative(path, async (native) => pathStyle.fromNative(await readlink(native)))
  if (target !== undefined || process.platform !== 'win32') return target
  const real = await realPath(path)
  return real !== undefined && foldCase(real) !== foldCase(path) && real !== `${path}/` ? real : undefined
}

async function tryNative<Found>(
  path: string,
  ask: (native: string) => Promise<Found>,
): Promise<Found | undefined> {
  const native = pathStyle.toNative(path)
  return native === undefined ? undefined : ask(native).catch(() => undefined)
}

/** Where a path leads. None of it has to exist. */
export interface Trace {
  /** The path as written, normalised. */
  written: string
  /** The path with every link resolved but the last name. */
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

/** How many more folder entries the globs of one command may look at. */
export interface GlobBudget {
  entries: number
}

/** The paths that bash would make of an absolute glob. Undefined once the budget is spent. */
export async function expandGlob(pattern: string, budget: GlobBudget): Promise<string[] | undefined> {
  let paths = ['']
  for (const segment of pattern.split('/').filter(Boolean)) {
    if (!hasWildcard(segment)) {
      paths = paths.map((path) => `${path}/${unescapePattern(segment)}`)
      continue
    }
    const matches = nameMatcher(segment)
    const found: string[][] = []
    for (const folder of paths) {
      const names = (await namesInFolder(`${folder}/`)) ?? []
      if ((budget.entries -= names.length + 1) < 0) return undefined
      // Before version 5.2, as on macOS, bash lets `.*` match `..`.
      found.push(['..', ...names].filter(matches).map((name) => `${folder}/${name}`))
    }
    paths = found.flat()
  }
  return paths
}

function nameMatcher(segment: string): (name: string) => boolean {
  const matcher = ignore({ ignorecase: false }).add({ pattern: `/x${segment}x` })
  const seesDotFiles = /^\\?\./.test(segment)
  // The padding keeps `..`, `**` and a last space from meaning what they do in a gitignore file.
  return (name) => (seesDotFiles || !name.startsWith('.')) && matcher.ignores(`x${name}x`)
}

const LIMITS = { timeout: 5_000, maxBuffer: 32_000_000 }

/** The files that `rg --files` finds below a folder. Undefined if they are too many to list quickly. */
export async function listFiles(
  folder: string,
  flags: readonly string[],
  home: string,
): Promise<string[] | undefined> {
  const native = pathStyle.toNative(folder)
  if (native === undefined) return undefined
  const args = ['--files', '--null', '--no-config', '--no-messages', ...flags, '--', native]
  const result = await execa(rgPath, args, {
    ...LIMITS,
    cwd: native,
    env: { HOME: pathStyle.toNative(home) },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  })
  // Status 2 with nothing on stderr is a folder that cannot be read, which the command cannot read either.
  const isComplete = result.exitCode !== undefined && !result.isMaxBuffer && result.stderr === ''
  return isComplete ? result.stdout.split('\0').filter(Boolean).map(pathStyle.fromNative) : undefined
}
