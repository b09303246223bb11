import { codedOf, conflict, invalid } from '#shared/errors'
import { MAX_LISTED_FILES, type Changes } from '#shared/review'
import { changedFiles, diffOf, worktreeStatus, type Checkout } from '../../../git/changes'
import { withVersions } from '../../../git/file-versions'
import { isBare, isNoRepository, UNTRANSLATED } from '../../../git/git'
import { isOnOwnBranch } from '../../../git/remotes'
import { isWithin } from '../../../platform/paths'
import { resolveFolder } from '../../agents/folders'
import type { AgentRecord } from '../../store/agents'
import { mergeAlone, putAway } from './finish'
import { findAgent } from '../lookup'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function worktreeHandlers(modules: Modules): Handlers<'changes' | 'worktrees'> {
  const { store, worktrees, landing, merges } = modules

  return {
    'changes.list': ({ id }) => listChanges(modules, findAgent(store, id)),
    'changes.diff': async ({ id, path, oldPath }) => {
      const checkout = await checkoutOf(modules, findAgent(store, id))
      if ('kind' in checkout) throw conflict('worktree.nothingToCompare')
      const diff = await diffOf(checkout, oldPath ? [oldPath, path] : [path])
      // Unlike a rewind's diff, it keeps a `.env` file's values, since a review must show what would be committed.
      return diff && store.secrets.blankDiff(diff)
    },
    'worktrees.finish': async ({ id, action, target }, { commit, caller }) => {
      const agent = findAgent(store, id)
      const outcome = await (action === 'merge'
        ? mergeAlone(modules, agent, target, caller.signal)
        : putAway(modules, agent, action))
      return commit(() => outcome)
    },
    'worktrees.check': async ({ id, check }, { commit }) => {
      const result = await landing.check(findAgent(store, id).id, check)
      return commit(() => result)
    },
    'worktrees.cancel': async ({ id }, { commit }) => {
      const agent = findAgent(store, id)
      await Promise.all([merges.cancel(agent.id), worktrees.cancel(agent.id)])
      return commit(() => null)
    },
  }
}

export async function listChanges(modules: Modules, agent: AgentRecord): Promise<Changes> {
  const { store, worktrees } = modules
  const checkout = await checkoutOf(modules, agent)
  if ('kind' in checkout) return checkout
  const { top, git, worktree, trees } = checkout
  const [files, status] = await Promise.all([
    changedFiles(checkout),
    worktree && worktreeStatus(git, worktree),
  ])
  if (worktree) worktrees.recordChanges(top, files)
  const listed = await withVersions(top, files.slice(0, MAX_LISTED_FILES))
  const { leadId } = store.sessions.get(agent.sessionId)
  const isLeads = worktree !== null && worktree.path === store.agents.get(leadId).worktree?.path
  return {
    kind: 'files',
    folder: top,
    files: listed.map((file) => (trees?.shared.has(file.path) ? { ...file, isShared: true } : file)),
    total: files.length,
    worktree: status,
    hasCheckpoint: trees !== undefined || (isLeads && store.checkpoints.coversStart(agent.sessionId)),
    hasOwnBranch: worktree !== null || (await isOnOwnBranch(git)),
  }
}

/** Where the agent works, or why there is nothing to compare. */
export async function checkoutOf(
  { store, environments, worktrees, ownChanges }: Modules,
  agent: AgentRecord,
): Promise<Checkout | Exclude<Changes, { kind: 'files' }>> {
  const found = await worktrees.locate(agent.id)
  if (found) {
    const { worktree, env } = found
    if (found.isComplete) return { top: worktree.path, git: worktrees.gitIn(worktree.path, env), worktree }
    if (found.isBusy) return { kind: 'pending' }
    if (!worktree.removed) worktrees.recordChanges(worktree.path, [])
    return { kind: 'removed', outcome: worktree.outcome ?? null }
  }
  const folder = await resolveFolder(agent.cwd)
  const session = store.sessions.get(agent.sessionId)
  const git = worktrees.gitIn(folder, environments.of(session))
  const { cwd } = store.agents.get(session.leadId)
  const trees = isWithin(agent.cwd, cwd) ? await ownChanges.of(session.id) : undefined
  if (trees) return { top: cwd, git, worktree: null, trees }
  try {
    if (await isBare(git.with(UNTRANSLATED))) return { kind: 'no-repository', folder }
    const top = await git('rev-parse', '--show-toplevel')
    return { top, git: git.with({ cwd: top }), worktree: null }
  } catch (error) {
    if (isNoRepository(error)) return { kind: 'no-repository', folder }
    throw invalid('git.unreadable', { folder, cause: codedOf(error) })
  }
}
