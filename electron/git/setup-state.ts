import { appendFile, lstat, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { errorCode } from '#shared/errors'
import { isAlive } from '../platform/processes/is-alive'
import { exists, gitFolderOf, readOptional } from './worktree'

// How far a worktree's set-up has come. The files lie in git's folder for that worktree, and so go with it.

const POLL_MS = 100

/**
 * `due` lasts from the checkout until a set-up has run to its end. `running` holds the pid of its worker.
 * `problems` says what the worktree lacks, and `told` lists the agents that have heard it.
 */
type State = 'due' | 'running' | 'ended' | 'copied' | 'problems' | 'told'

export async function stateFile(worktree: string, state: State): Promise<string> {
  const folder = await gitFolderOf(worktree)
  if (!folder) throw new Error(`The worktree ${worktree} is gone.`)
  return join(folder, `treeline-setup-${state}`)
}

function modifiedAt(path: string): Promise<number | undefined> {
  return lstat(path).then(
    ({ mtimeMs }) => mtimeMs,
    () => undefined,
  )
}

export async function markSetupDue(worktree: string): Promise<void> {
  await writeFile(await stateFile(worktree, 'due'), '')
}

/**
 * Runs `setUp` if the worktree is new. Other agents that work there wait for it, on whichever worker they are.
 * One that throws is due again.
 */
export async function setUpOnce(
  worktree: string,
  signal: AbortSignal,
  setUp: (() => Promise<void>) | undefined,
): Promise<void> {
  const due = await stateFile(worktree, 'due')
  if (!(await exists(due))) return
  const [running, ended] = await Promise.all([stateFile(worktree, 'running'), stateFile(worktree, 'ended')])
  while (!(await claim(running))) await delay(POLL_MS, undefined, { signal })
  try {
    if (setUp && (await exists(due))) await setUp().finally(() => writeFile(ended, String(Date.now())))
    await rm(due, { force: true })
  } finally {
    await rm(running, { force: true })
  }
}

export async function addProblem(worktree: string, problem: string): Promise<void> {
  await appendFile(await stateFile(worktree, 'problems'), `${problem}\n\n`)
}

/** Calls `tell` with what went wrong while the worktree was made, once for each agent that works there. */
export async function tellProblems(
  worktree: string,
  agentId: string,
  tell: (problems: string) => Promise<void>,
): Promise<void> {
  const problems = await readOptional(await stateFile(worktree, 'problems'))
  const told = await stateFile(worktree, 'told')
  if (!problems || (await readOptional(told))?.includes(agentId)) return
  await tell(problems.trim())
  await appendFile(told, `${agentId}\n`)
}

/** Of a worktree's files, those that its set-up did not leave as they are. */
export async function* notFromSetup(worktree: string, files: string[]): AsyncGenerator<string> {
  const ended = await modifiedAt(await stateFile(worktree, 'ended'))
  for (const file of files) {
    if (ended === undefined || ((await modifiedAt(join(worktree, file))) ?? 0) > ended) yield file
  }
}

async function claim(path: string): Promise<boolean> {
  try {
    await writeFile(path, String(process.pid), { flag: 'wx' })
    return true
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error
    const holder = Number(await readFile(path, 'utf8').catch(() => ''))
    if (holder > 0 && !isAlive(holder)) await rm(path, { force: true })
    return false
  }
}
