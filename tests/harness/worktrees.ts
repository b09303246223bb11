import { execa } from 'execa'
import type { MergeChoices } from '#shared/merging'
import type { StartOptions, TestTreeline } from './treeline'
import { call } from '../../electron/demo/script'

export const bypass = { permissionMode: 'bypassPermissions' } as const
export const bash = (command: string) => call('Bash', { command })

export async function sh({ project, env }: TestTreeline, script: string, cwd = project): Promise<string> {
  return (await execa('bash', ['-ec', script], { cwd, env, extendEnv: false })).stdout
}

export function finish(treeline: TestTreeline, id: string, action: 'merge' | 'keep' | 'discard') {
  return treeline.client.call('worktrees.finish', { id, action })
}

/** A finished session whose worktree, and title, are called `name`, with what `script` does there as its work. */
export async function withWork(
  treeline: TestTreeline,
  name: string,
  script: string,
  options: StartOptions = {},
) {
  const session = await treeline.run(name, { worktree: name, ...options })
  await sh(treeline, script, session.cwd)
  return session
}

/** Queues the sessions, and waits for the result of each. */
export async function merge(
  treeline: TestTreeline,
  sessions: { id: string }[],
  choices: Partial<MergeChoices> = {},
) {
  const ids = await treeline.client.call('merges.start', { ids: sessions.map(({ id }) => id), ...choices })
  return Promise.all(ids.map((id) => treeline.client.call('merges.wait', { id })))
}

/** All that git can tell about a checkout: its commit, its index and its files. */
export function stateOf(treeline: TestTreeline, folder: string): Promise<string> {
  return sh(treeline, `git rev-parse HEAD; ${UNCOMMITTED}`, folder)
}

export const UNCOMMITTED =
  'git status -s -uall; git diff; git diff --cached; git ls-files -z -o --exclude-standard | xargs -0 cat /dev/null'
