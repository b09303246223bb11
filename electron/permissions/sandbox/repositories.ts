/* oxlint-disable node/no-sync -- Look-ups of single names, each quicker than a turn of the event loop. */
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { unlessThrown } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { entries, gitIn } from '../../git/git'
import { resolveWritten } from '../../platform/paths'
import { realPath } from '../../platform/sandbox/mounts'

/** The settings whose values git runs, or that lead it to other settings, hooks or files. */
const RUNS =
  /^(?:(?:filter|alias|pager|hook|include|includeif|difftool|mergetool|interactive)\.|core\.(?:hookspath|fsmonitor|worktree|gitproxy|askpass)$)|(?:command|cmd|textconv|external|driver|helper|program|editor|pager|uploadpack|receivepack)$|^submodule\..*\.update$/

const MAX_POINTER_BYTES = 4096

export interface Repository {
  /** The checkout's `.git`, which is a file in a worktree or a submodule. */
  dotGit: string
  /** The checkout's own git folder. */
  own: string
  /** The one that it shares with other checkouts, which may be the same. */
  common: string
}

/** Undefined unless the git folder agrees that it is this checkout's, since a command can write a `.git` that names any. */
export function repositoryAt(dotGit: string): Repository | undefined {
  if (unlessThrown(() => lstatSync(dotGit))?.isDirectory()) return { dotGit, own: dotGit, common: dotGit }
  const own = pointedAt(dotGit, /^gitdir: (.+)/)
  if (!own) return undefined
  if (basename(dirname(own)) === 'worktrees' && pointedAt(join(own, 'gitdir'), /^(.+)/) === dotGit)
    return { dotGit, own, common: dirname(dirname(own)) }
  const isSubmodule = pointedAt(join(own, 'config'), /^\s*worktree = (.+)/m) === dirname(dotGit)
  return isSubmodule ? { dotGit, own, common: own } : undefined
}

function pointedAt(file: string, pattern: RegExp): string | undefined {
  const stats = unlessThrown(() => lstatSync(file))
  if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES) return undefined
  const path = pattern.exec(unlessThrown(() => readFileSync(file, 'utf8')) ?? '')?.[1]
  return path && realPath(resolve(dirname(file), path.trim()))
}

/** What a repository's settings make git read or run, besides its own files. */
export interface GitSettings {
  /** The settings files, with those that are included and absent. */
  files: string[]
  hookFolders: string[]
  commands: string[]
}

/** Asks git again only when one of the files has changed. */
export class GitSettingsReader {
  readonly #known = new Map<string, { version: string; settings: GitSettings }>()

  async read({ dotGit, own, common }: Repository, env: Environment, home: string): Promise<GitSettings> {
    const known = this.#known.get(dotGit)
    if (known && known.version === versionOf(known.settings.files)) return known.settings
    const checkout = dirname(dotGit)
    const fields = await entries(gitIn(checkout, env)('config', '--list', '--show-origin', '-z'))
    const files = new Set([join(common, 'config'), join(own, 'config.worktree'), join(home, '.gitconfig')])
    const settings: GitSettings = { files: [], hookFolders: [], commands: [] }
    for (let index = 0; index < fields.length; index += 2) {
      const origin = /^file:(.+)/s.exec(fields[index] ?? '')?.[1]
      const [key = '', value = ''] = fields[index + 1]?.split(/\n(.*)/s) ?? []
      const file = origin && resolve(checkout, origin)
      if (file) files.add(file)
      if (file && /^include(if\..*)?\.path$/.test(key)) files.add(resolveWritten(value, dirname(file), home))
      else if (key === 'core.hookspath') settings.hookFolders.push(resolveWritten(value, checkout, home))
      else if (RUNS.test(key) && !key.startsWith('alias.')) settings.commands.push(value)
    }
    settings.files = [...files]
    this.#known.set(dotGit, { version: versionOf(settings.files), settings })
    return settings
  }
}

function versionOf(files: readonly string[]): string {
  return files.map((file) => unlessThrown(() => statSync(file, { throwIfNoEntry: false }))?.ctimeMs).join()
}

/** What in a `.git` that a command made would have git, outside the sandbox, run a program of the command's choice. */
export async function risksIn(dotGit: string, env: Environment): Promise<string[]> {
  const stats = unlessThrown(() => lstatSync(dotGit))
  if (!stats?.isDirectory()) return stats ? [dotGit] : []
  const [config, hooks] = [join(dotGit, 'config'), join(dotGit, 'hooks')]
  const isPlain = unlessThrown(() => lstatSync(config))?.isFile()
  const keys = isPlain
    ? await entries(gitIn('/', env)('config', '--file', config, '--list', '--name-only', '-z')).catch(
        () => [],
      )
    : undefined
  const hasHooks = unlessThrown(() => readdirSync(hooks))?.some((name) => !name.endsWith('.sample'))
  return [
    ...((keys?.some((key) => RUNS.test(key)) ?? true) ? [config] : []),
    ...(hasHooks ? [hooks] : []),
    ...['commondir', 'config.worktree'].map((name) => join(dotGit, name)),
  ].filter((path) => existsSync(path))
}
