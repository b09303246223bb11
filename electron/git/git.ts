import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { access, realpath } from 'node:fs/promises'
import { join, normalize } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { conflict, TreelineError } from '#shared/errors'
import { coded, verbatim, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { endGroups } from '../platform/processes/process-table'
import type { ProcessRecords } from '../platform/processes/process-records'
import { endTree } from '../platform/processes/windows'
import { readAtMost } from '../platform/text-file'
import { gitFoldersOf } from './project'

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024
/** A hook may leave a program behind that keeps git's stderr open. */
const STDERR_GRACE_MS = 200
const IS_WINDOWS = process.platform === 'win32'

export interface GitOptions {
  cwd?: string
  /** Settings as `key=value`, added to those already given. */
  config?: string[]
  /** Added to the environment. */
  variables?: Environment
  input?: string
  /** Ends git, and the hooks and filters that it started. */
  signal?: AbortSignal
  /** Lets the next supervisor end a git that outlives this one. */
  records?: ProcessRecords
}

export const UNTRANSLATED: GitOptions = { variables: { LC_ALL: 'C' } }

/** Runs git and gives its output. It rejects with git's own words, or with the reason of its signal. */
export interface Git {
  (...args: string[]): Promise<string>
  with: (options: GitOptions) => Git
  /** The folder from which git looks for the repository, unless a variable names that. */
  readonly origin: string | undefined
}

/** Git ran to its end and reported a failure. */
export class GitError extends TreelineError {
  readonly stdout: string

  constructor(failure: Coded, stdout: string) {
    super('conflict', failure)
    this.stdout = stdout
  }
}

export function gitIn(cwd: string, env: Environment, options: GitOptions = {}): Git {
  return Object.assign((...args: string[]) => run(args, env, { cwd, ...options }), {
    origin: options.variables?.GIT_DIR ? undefined : (options.cwd ?? cwd),
    with: (more: GitOptions) =>
      gitIn(cwd, env, {
        ...options,
        ...more,
        config: [...(options.config ?? []), ...(more.config ?? [])],
        variables: { ...options.variables, ...more.variables },
      }),
  })
}

/** A session started from a git hook inherits variables that would aim git at that hook's repository. */
export function withoutGitLocation(env: Environment): Environment {
  return Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name)),
  )
}

async function run(args: string[], env: Environment, options: GitOptions): Promise<string> {
  const { cwd, config = [], variables, input, signal, records } = options
  signal?.throwIfAborted()
  // A repository's own config could otherwise have a mere `git status` start a program.
  const settings = ['core.fsmonitor=false', ...config].flatMap((setting) => ['-c', setting])
  const start = (mark?: Environment): ChildProcessWithoutNullStreams =>
    spawn('git', [...settings, '--no-optional-locks', ...args], {
      cwd,
      env: { ...withoutGitLocation(env), ...variables, ...mark },
      detached: signal !== undefined && !IS_WINDOWS,
      windowsHide: true,
    })
  const { child, forget } = records?.start(start) ?? { child: start() }
  let killed: Promise<void> | undefined
  const end = (): void => {
    killed = IS_WINDOWS ? endTree(child) : endGroups([child.pid ?? 0])
  }
  signal?.addEventListener('abort', end)
  try {
    child.stdin.on('error', () => undefined).end(input)
    let stderr = ''
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => (stderr += chunk))
    const stderrClosed = once(child.stderr, 'close').catch(() => undefined)
    const output = readAtMost(child.stdout, MAX_OUTPUT_BYTES, () => conflict('git.tooMuchOutput'))
    const stdout = new TextDecoder().decode((await Promise.all([output, once(child, 'exit')]))[0])
    if (child.exitCode === 0) return stdout.replace(/\n$/, '')
    signal?.throwIfAborted()
    await Promise.race([stderrClosed, delay(STDERR_GRACE_MS)])
    const ending = String(child.signalCode ?? child.exitCode)
    const failure = stderr.trim()
      ? verbatim(stderr.trim())
      : coded('git.ended', { command: args[0] ?? '', ending })
    throw child.signalCode ? new TreelineError('conflict', failure) : new GitError(failure, stdout)
  } finally {
    signal?.removeEventListener('abort', end)
    await killed
    forget?.()
  }
}

/** Undefined where git exits with an error. It still rejects if git was stopped or could not start. */
export function orUndefined<T>(output: Promise<T>): Promise<T | undefined> {
  return output.catch((error: unknown) => {
    if (error instanceof GitError) return undefined
    throw error
  })
}

/** Git says so only in words, which are these if it ran with `UNTRANSLATED`. */
export function isNoRepository(error: unknown): boolean {
  return error instanceof GitError && error.message.includes('not a git repository (or any')
}

/** The entries of a listing made with `-z`. */
export async function entries(output: Promise<string>): Promise<string[]> {
  return (await output).split('\0').filter(Boolean)
}

/** Runs a command that takes `-z --stdin` on the entries, if there are any. */
export async function runWithStdin(git: Git, input: string[], ...args: string[]): Promise<void> {
  if (input.length > 0) await git.with({ input: `${input.join('\0')}\0` })(...args)
}

export function commitAt(git: Git, ref: string): Promise<string | undefined> {
  return orUndefined(git('rev-parse', '--verify', '--quiet', `${ref}^{commit}`))
}

export async function isAncestor(git: Git, ancestor: string, of: string): Promise<boolean> {
  return (
    ancestor === of || (await orUndefined(git('merge-base', '--is-ancestor', ancestor, of))) !== undefined
  )
}

/** The folder that all of a repository's checkouts share. */
export function commonFolder(git: Git): Promise<string> {
  return gitFolder(git, 'common')
}

/** Where git keeps one of a checkout's own files, such as `index`. */
export async function ownFile(git: Git, name: string): Promise<string> {
  return join(await gitFolder(git, 'own'), name)
}

/** A merge asks some thirty times, so at the top of a checkout this starts no git. */
async function gitFolder(git: Git, which: 'own' | 'common'): Promise<string> {
  const folders = git.origin === undefined ? undefined : await gitFoldersOf(git.origin)
  const isTop =
    folders &&
    (await access(join(folders.own, 'HEAD')).then(
      () => true,
      () => false,
    ))
  const option = which === 'own' ? '--git-dir' : '--git-common-dir'
  return realpath(isTop ? folders[which] : await git('rev-parse', '--path-format=absolute', option))
}

/** Where git keeps what a setting or a variable can move, such as `hooks`. */
export function gitPath(git: Git, name: string): Promise<string> {
  return git('rev-parse', '--path-format=absolute', '--git-path', name)
}

/** A pattern for this very path, as ignore files take them. No line of one can hold a line end. */
export function patternFor(path: string): string {
  return path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')
}

export async function isBare(git: Git): Promise<boolean> {
  return (await git('rev-parse', '--is-bare-repository')) === 'true'
}

/** The checkouts that are on a branch. */
export async function checkoutsOf(git: Git, branch: string): Promise<string[]> {
  const listing = await git('worktree', 'list', '--porcelain', '-z')
  return listing
    .split('\0\0')
    .map((checkout) => checkout.split('\0'))
    .filter((fields) => fields.includes(`branch refs/heads/${branch}`))
    .map(([folder = '']) => normalize(folder.slice('worktree '.length)))
}
