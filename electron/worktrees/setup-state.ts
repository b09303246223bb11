import { lstat, readFile, rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { isAlive } from '../processes/is-alive'

// How far a worktree's set-up has come. The marks lie in git's folder for that worktree, and so go with it.

const POLL_MS = 100

/** `due` lasts from the checkout until a set-up has run to its end. `running` holds the pid of its worker. */
type Mark = 'due' | 'running' | 'ended'

async function marksOf(worktree: string): Promise<(mark: Mark) => string> {
  const pointer = await readFile(join(worktree, '.git'), 'utf8')
  const folder = resolve(worktree, pointer.replace(/^gitdir:/, '').trim())
  return (mark) => join(folder, `treeline-setup-${mark}`)
}

function modifiedAt(path: string): Promise<number | undefined> {
  return lstat(path).then(
    ({ mtimeMs }) => mtimeMs,
    () => undefined,
  )
}

export async function markSetupDue(worktree: string): Promise<void> {
  await writeFile((await marksOf(worktree))('due'), '')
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
  const mark = await marksOf(worktree).catch(() => undefined)
  const isDue = async (): Promise<boolean> =>
    mark !== undefined && (await modifiedAt(mark('due'))) !== undefined
  if (!mark || !(await isDue())) return
  while (!(await claim(mark('running')))) await delay(POLL_MS, undefined, { signal })
  try {
    if (setUp && (await isDue())) await setUp().finally(() => writeFile(mark('ended'), String(Date.now())))
    await rm(mark('due'), { force: true })
  } finally {
    await rm(mark('running'), { force: true })
  }
}

/** Of a worktree's files, those that its set-up did not leave as they are. */
export async function* notFromSetup(worktree: string, files: string[]): AsyncGenerator<string> {
  const ended = await modifiedAt((await marksOf(worktree))('ended'))
  for (const file of files) {
    if (ended === undefined || ((await modifiedAt(join(worktree, file))) ?? 0) > ended) yield file
  }
}

async function claim(path: string): Promise<boolean> {
  try {
    await writeFile(path, String(process.pid), { flag: 'wx' })
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error
    const holder = Number(await readFile(path, 'utf8').catch(() => ''))
    if (holder > 0 && !isAlive(holder)) await rm(path, { force: true })
    return false
  }
}
