import { join } from 'node:path'
import { messageOf, TreelineError } from '#shared/errors'
import { MAX_LISTED_FILES, type Changes, type ReviewResults } from '#shared/review'
import { isRunning, type AgentRecord } from '../../store/agents'
import { changedFiles, diffOf, standingOf, type Checkout } from '../../worktrees/changes'
import { gitIn, orNothing } from '../../worktrees/git'
import { exists } from '../../worktrees/worktree'
import { resolveFolder } from '../folders'
import { findAgent } from '../lookup'
import { withoutCredentials } from '../environments'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'

export function reviewHandlers(parts: Parts): Handlers<keyof ReviewResults> {
  const { store, runs, worktrees, dispatcher } = parts
  const isAtWork = (agent: AgentRecord): boolean => isRunning(agent) || runs.commandsOf(agent.id) > 0

  return {
    'changes.list': async ({ id }) => {
      const checkout = await checkoutOf(parts, findAgent(store, id))
      if ('kind' in checkout) return checkout
      const { top, env, worktree } = checkout
      const [files, standing] = await Promise.all([
        changedFiles(checkout),
        worktree && standingOf(worktree, env),
      ])
      return {
        kind: 'files',
        folder: top,
        files: files.slice(0, MAX_LISTED_FILES),
        total: files.length,
        worktree: standing,
      }
    },
    'changes.diff': async ({ id, path, oldPath }) => {
      const checkout = await checkoutOf(parts, findAgent(store, id))
      if ('kind' in checkout) throw new TreelineError('conflict', 'This agent has no checkout to compare.')
      return diffOf(checkout, oldPath ? [oldPath, path] : [path])
    },
    'folders.busy': async ({ path }) => isBusy(parts, await resolveFolder(path)),
    'worktrees.finish': async ({ id, action, target }, { commit }) => {
      const agent = findAgent(store, id)
      await dispatcher.quiet(agent.sessionId)
      const outcome = await worktrees.finish(agent.id, { action, target }, isAtWork)
      return commit(() => outcome)
    },
  }
}

/** Where the agent works, or why there is nothing to compare. */
async function checkoutOf(
  { store, environments, worktrees }: Parts,
  agent: AgentRecord,
): Promise<Checkout | Exclude<Changes, { kind: 'files' }>> {
  const env = environments.of(store.sessions.get(agent.sessionId))
  const worktree = worktrees.ownerFor(agent.id)?.worktree
  if (worktree) {
    const isThere = await exists(join(worktree.path, '.git'))
    return isThere
      ? { top: worktree.path, env, worktree }
      : { kind: 'removed', outcome: worktree.outcome ?? null }
  }
  const folder = await resolveFolder(agent.cwd)
  try {
    const top = await gitIn(folder, { ...env, LC_ALL: 'C' })('rev-parse', '--show-toplevel')
    return { top, env, worktree: null }
  } catch (error) {
    if (messageOf(error).includes('not a git repository')) return { kind: 'no-repository', folder }
    throw new TreelineError('invalid', `Git cannot read ${folder}: ${messageOf(error)}`)
  }
}

async function isBusy({ store, environments }: Parts, folder: string): Promise<boolean> {
  const ask = (cwd: string, ...args: string[]): Promise<string | undefined> =>
    orNothing(
      gitIn(cwd, withoutCredentials(environments.own))('rev-parse', '--path-format=absolute', ...args),
    )
  if (!(await ask(folder, '--verify', 'HEAD'))) return false
  const repository = await ask(folder, '--git-common-dir')
  for (const cwd of new Set(store.agents.active().map((agent) => agent.cwd))) {
    if ((await ask(cwd, '--git-common-dir')) === repository) return true
  }
  return false
}
