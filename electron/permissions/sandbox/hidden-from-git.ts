import { hash, randomUUID } from 'node:crypto'
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { dirname, isAbsolute, join, relative } from 'node:path'
import type { Environment } from '#shared/session-options'
import { entries, gitIn, orUndefined, patternFor, runWithStdin, type Git } from '../../git/git'
import { exists } from '../../git/worktree'
import { isWithin } from '../../platform/paths'
import { accessAt, realPath, type Mount } from '../../platform/sandbox/mounts'
import type { CommandLayout } from './layout'

// To git, a hidden file is one that has changed and cannot be read, so `add -A`, `stash` and `rebase` would fail.
// An untracked one is ignored instead. For a tracked one, a file monitor reports every other file as possibly changed.
// Unlike `assume-unchanged`, the monitor's mark in the index means nothing to git outside the sandbox.

/** Settings with which git passes over the hidden files of one checkout. */
export interface GitView {
  /** The command must be able to read it. */
  folder: string
  /** For `GIT_CONFIG_PARAMETERS`. */
  parameter: string
}

/** Undefined if git would not look at any hidden file anyway. `views` is a folder that no command can write. */
export async function hideFromGit(
  { mounts, checkout }: CommandLayout,
  views: string,
  env: Environment,
): Promise<GitView | undefined> {
  if (!checkout) return undefined
  const top = dirname(checkout.dotGit)
  const hidden = mounts.flatMap(({ path, access }) =>
    access === 'hide' && path !== top && isWithin(path, top) ? relative(top, path) : [],
  )
  if (hidden.length === 0) return undefined

  const git = gitIn(top, env)
  const [tracked, ignored] = await Promise.all([
    trackedAmong(git, hidden),
    ignoredEverywhere(git, mounts, env),
  ])
  const ignore = [ignored, ...hidden.map((path) => `/${patternFor(path)}`)].join('\n')
  const monitor = `printf 'sandbox\\0'; exec git -c core.fsmonitor=false ls-files -z -- ${hidden
    .map((path) => quoted(`:(exclude,literal)${path}`))
    .join(' ')}`
  const name = hash('sha256', [ignore, monitor, ignored === undefined, tracked.length > 0].join('\0'))
  const folder = join(views, name.slice(0, 16))
  const monitoring = { fsmonitor: `sh ${quoted(join(folder, 'monitor'))}`, untrackedCache: 'false' }
  const settings = {
    ...(ignored !== undefined && { excludesFile: join(folder, 'ignore') }),
    ...(tracked.length > 0 && monitoring),
  }
  const lines = Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
  await writeOnce(folder, { ignore, monitor, config: `[core]\n${lines.join('')}` })

  const monitored = git.with({
    config: [`core.fsmonitor=${monitoring.fsmonitor}`, 'core.hooksPath=/dev/null'],
  })
  // It fails while another git holds the index, and then git in the sandbox only refuses the files.
  if (tracked.length > 0) await orUndefined(markUnchanged(monitored, tracked))
  const key = `includeIf.gitdir:${patternFor(checkout.own)}.path`
  return { folder, parameter: `${quoted(key)}=${quoted(join(folder, 'config'))}` }
}

async function trackedAmong(git: Git, paths: readonly string[]): Promise<string[]> {
  return (await orUndefined(entries(git('--literal-pathspecs', 'ls-files', '-z', '--', ...paths)))) ?? []
}

/** The user's own list, whose place the view's takes. Undefined if a command could learn from a copy, or swap it. */
async function ignoredEverywhere(
  git: Git,
  mounts: readonly Mount[],
  env: Environment,
): Promise<string | undefined> {
  const usual = join(env.XDG_CONFIG_HOME || join(env.HOME ?? '/', '.config'), 'git/ignore')
  const written = (await orUndefined(git('config', '--path', 'core.excludesFile'))) ?? usual
  const file = realPath(written)
  if (!isAbsolute(written) || accessAt(mounts, file) !== 'read' || /^\/(?:proc|dev)\/(?!null$)/.test(file))
    return undefined
  return readFile(file, 'utf8').catch(() => '')
}

async function markUnchanged(git: Git, paths: string[]): Promise<void> {
  const marked = new Set(await entries(git('ls-files', '-z', '-f')))
  const unmarked = paths.filter((path) => !marked.has(`h ${path}`))
  await runWithStdin(git, unmarked, 'update-index', '--fsmonitor-valid', '-z', '--stdin')
}

/** The folder appears whole, since another command may be making or using the same one. */
async function writeOnce(folder: string, files: Record<string, string>): Promise<void> {
  if (await exists(folder)) return
  const draft = `${folder}-${randomUUID()}`
  await mkdir(draft, { recursive: true })
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(draft, name), text)))
  await rename(draft, folder).catch(() => rm(draft, { recursive: true }))
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`
}
