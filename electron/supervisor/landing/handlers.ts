import { messageOf, TreelineError } from '#shared/errors'
import { MAX_LISTED_FILES, type Changes, type ReviewResults } from '#shared/review'
import { isRunning, type AgentRecord } from '../store/agents'
import { changedFiles, diffOf, standingOf, type Checkout } from '../../git/changes'
import { commitAt, commonFolder, isBare } from '../../git/git'
import { resolveFolder } from '../agents/folders'
import { findAgent } from '../server/lookup'
import { withoutCredentials } from '../credentials/environments'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'

export function reviewHandlers(parts: Parts): Handlers<keyof ReviewResults> {
  const { store, runs, worktrees, dispatcher } = parts
  const isAtWork = (agent: AgentRecord): boolean => isRunning(agent) || runs.commandsOf(agent.id) > 0

  return {
    'changes.list': async ({ id }) => {
      const checkout = await checkoutOf(parts, findAgent(store, id))
      if ('kind' in checkout) return checkout
      const { top, git, worktree } = checkout
      const [files, standing] = await Promise.all([
        changedFiles(checkout),
        worktree && standingOf(git, worktree),
      ])
      if (worktree) worktrees.noteWork(top, files)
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
    'worktrees.cancel': async ({ id }, { commit }) => {
      await worktrees.cancel(findAgent(store, id).id)
      return commit(() => null)
    },
  }
}

/** Where the agent works, or why there is nothing to compare. */
async function checkoutOf(
  { store, environments, worktrees }: Parts,
  agent: AgentRecord,
): Promise<Checkout | Exclude<Changes, { kind: 'files' }>> {
  const found = await worktrees.locate(agent.id)
  if (found) {
    const { worktree, env } = found
    if (found.isWhole) return { top: worktree.path, git: worktrees.gitIn(worktree.path, env), worktree }
    if (found.isBusy) return { kind: 'pending' }
    worktrees.noteWork(worktree.path, [])
    return { kind: 'removed', outcome: worktree.outcome ?? null }
  }
  const folder = await resolveFolder(agent.cwd)
  const git = worktrees.gitIn(folder, environments.of(store.sessions.get(agent.sessionId)))
  try {
    if (await isBare(git.with({ variables: { LC_ALL: 'C' } }))) return { kind: 'no-repository', folder }
    const top = await git('rev-parse', '--show-toplevel')
    return { top, git: git.with({ cwd: top }), worktree: null }
  } catch (error) {
    if (messageOf(error).includes('not a git repository')) return { kind: 'no-repository', folder }
    throw new TreelineError('invalid', `Git cannot read ${folder}: ${messageOf(error)}`)
  }
}

async function isBusy({ store, environments, worktrees }: Parts, folder: string): Promise<boolean> {
  const git = worktrees.gitIn(folder, withoutCredentials(environments.own))
  if (!(await commitAt(git, 'HEAD').catch(() => undefined))) return false
  const repository = await commonFolder(git)
  // A worktree may not be on disk yet.
  const folders = store.agents.active().map(({ cwd, worktree }) => worktree?.mainCheckout ?? cwd)
  for (const cwd of new Set(folders)) {
    if ((await commonFolder(git.with({ cwd })).catch(() => undefined)) === repository) return true
  }
  return false
}
