import { appendFile, cp, lstat, mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Problem } from '#shared/definitions'
import { conflict } from '#shared/errors'
import { coded, joined, type Coded } from '#shared/language/coded'
import { writeAtomicallyAsync } from '../platform/atomic-write'
import { readText } from '../platform/text-file'
import { entries, gitPath, isBare, patternFor, type Git } from './git'
import { exists, gitFolderOf, readOptional, type Worktree } from './worktree'
import { withLock } from '../platform/lock'

const POLL_MS = 100

/**
 * The files that record a worktree's set-up. They are in git's folder for that worktree, and so are removed with it.
 * `due` exists until a set-up has finished, `lock` is held while one runs, `ended` dates the last one's end, `copied`
 * lists the included files, `problems` has a line of JSON for each failure, and `told` lists the agents that know of those.
 */
type State = 'due' | 'lock' | 'ended' | 'copied' | 'problems' | 'told'

async function stateFile(worktree: string, state: State): Promise<string> {
  const folder = await gitFolderOf(worktree)
  if (!folder) throw conflict('worktree.gone', { path: worktree })
  return join(folder, `treeline-setup-${state}`)
}

export async function markSetupDue(worktree: string): Promise<void> {
  await writeFile(await stateFile(worktree, 'due'), '')
}

/**
 * Runs `setUp` if the worktree is new. Other agents that work there wait for it, on whichever worker they are.
 * If it throws, the next agent runs it again.
 */
export async function setUpOnce(
  worktree: string,
  signal: AbortSignal,
  setUp: (() => Promise<void>) | undefined,
): Promise<void> {
  const due = await stateFile(worktree, 'due')
  if (!(await exists(due))) return
  const [lock, ended] = await Promise.all([stateFile(worktree, 'lock'), stateFile(worktree, 'ended')])
  await withLock(lock, { signal, retryMs: POLL_MS }, async () => {
    if (setUp && (await exists(due))) await setUp().finally(() => writeFile(ended, String(Date.now())))
    await rm(due, { force: true })
  })
}

export async function addProblem(worktree: string, problem: Coded): Promise<void> {
  await appendFile(await stateFile(worktree, 'problems'), `${JSON.stringify(problem)}\n`)
}

/** Calls `tell` with what went wrong while the worktree was made, once for each agent that works there. */
export async function tellProblems(
  worktree: string,
  agentId: string,
  tell: (problems: Coded) => Promise<void>,
): Promise<void> {
  const problems = await readOptional(await stateFile(worktree, 'problems'))
  const told = await stateFile(worktree, 'told')
  if (!problems || (await readOptional(told))?.includes(agentId)) return
  const list = problems
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Coded)
  await tell(joined(list, '\n\n'))
  await appendFile(told, `${agentId}\n`)
}

/** Undefined if no set-up command has run. */
export async function setupEndedAt(worktree: string): Promise<number | undefined> {
  return (await lstat(await stateFile(worktree, 'ended')).catch(() => undefined))?.mtimeMs
}

/** Copies the ignored files that `.worktreeinclude` names. They are often secrets, and are never committed. */
export async function copyIncluded(git: Git, { path, mainCheckout }: Worktree): Promise<void> {
  const copied: string[] = []
  const problems: Problem[] = []
  for (const file of await includedFiles(git, mainCheckout, problems)) {
    // The worktree's branch may track a file that the main checkout's ignores.
    if (await exists(join(path, file))) continue
    await cp(join(mainCheckout, file), join(path, file), { verbatimSymlinks: true })
    copied.push(file)
  }
  for (const problem of problems)
    await addProblem(path, coded('named-fault', { name: problem.path, fault: problem.coded }))
  await writeAtomicallyAsync(await stateFile(path, 'copied'), JSON.stringify(copied))
  if (copied.length > 0) await keepIgnored(git.with({ cwd: path }), copied)
}

export async function copiedFiles(git: Git, { path, mainCheckout }: Worktree): Promise<string[]> {
  const record = await readOptional(await stateFile(path, 'copied'))
  return record === undefined ? includedFiles(git, mainCheckout) : (JSON.parse(record) as string[])
}

/** The worktree's branch may not ignore them yet, and the agent's own `git add` would then take them. */
async function keepIgnored(git: Git, copied: string[]): Promise<void> {
  const untracked = new Set(await entries(git('ls-files', '-z', '--others', '--exclude-standard')))
  const patterns = copied.filter((file) => untracked.has(file)).map((file) => `/${patternFor(file)}`)
  if (patterns.length === 0) return
  const exclude = await gitPath(git, 'info/exclude')
  await mkdir(dirname(exclude), { recursive: true })
  await appendFile(exclude, `\n# Copied into worktrees by .worktreeinclude\n${patterns.join('\n')}\n`)
}

export async function includedFiles(
  git: Git,
  mainCheckout: string,
  problems: Problem[] = [],
): Promise<string[]> {
  const main = git.with({ cwd: mainCheckout })
  const { text = '' } = await readText(join(mainCheckout, '.worktreeinclude'), problems)
  // Git would read the file itself only as UTF-8.
  const patterns = text
    .split('\n')
    .map((line) => line.replace(/(?<!\\)\s+$/, ''))
    .filter((line) => /^[^#]/.test(line))
  if (patterns.length === 0 || (await isBare(main))) return []
  const [named, ignored] = await Promise.all([
    listIgnored(main, ...patterns.map((pattern) => `--exclude=${pattern}`)),
    listIgnored(main, '--exclude-standard', '--directory'),
  ])
  const isIgnored = (file: string): boolean =>
    ignored.some((entry) => (entry.endsWith('/') ? file.startsWith(entry) : file === entry))
  return named.filter(
    (file) => !file.endsWith('/') && !file.startsWith('.claude/worktrees/') && isIgnored(file),
  )
}

export function listIgnored(git: Git, ...options: string[]): Promise<string[]> {
  return entries(git('ls-files', '-z', '--others', '--ignored', ...options))
}
