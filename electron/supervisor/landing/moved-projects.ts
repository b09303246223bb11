import { conflict } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { notice, systemMessage } from '#shared/transcript'
import type { Store } from '../store/store'
import { findMoved, moved, movedOutcome, movedWorktree } from '../../git/moved'
import type { Operation } from '../../git/operations'
import { exists, identityOf, type Worktree } from '../../git/worktree'

/** If a worktree's project has been moved, points all that is stored about its worktrees at the new place. */
export async function followMove(store: Store, worktree: Worktree): Promise<void> {
  const from = worktree.mainCheckout
  const now = await identityOf(from)
  // Another folder may have taken the name, such as a fresh clone.
  const isReplaced = now !== (worktree.identity ?? now) && !(await exists(worktree.path))
  if (now !== undefined && !isReplaced) return
  const to = await findMoved(worktree, store.worktrees.projects())
  if (to === undefined) {
    if (now !== undefined) return
    throw conflict('folder.projectGone', { path: from })
  }
  const identity = await identityOf(to)
  const text = coded('notice.projectMoved', { from, to })
  store.transaction(() => {
    const owners = store.worktrees
      .ownersIn(from)
      .filter((owner) => now === undefined || owner.worktree.identity !== now)
    for (const owner of owners) store.worktrees.set(owner, { ...movedWorktree(owner.worktree, to), identity })
    for (const sessionId of new Set(owners.map((owner) => owner.sessionId))) {
      const { cwd, options, leadId } = store.sessions.get(sessionId)
      const project = moved(options.cwd, from, to)
      store.sessions.update(sessionId, { cwd: moved(cwd, from, to), options: { ...options, cwd: project } })
      store.worktrees.setProject(sessionId, project)
      store.worktrees.moveSetAside(sessionId, from, to)
      store.transcripts.append({ id: leadId, sessionId }, [notice('info', text)])
      for (const agent of store.agents.inSession(sessionId)) {
        store.agents.update(agent, { cwd: moved(agent.cwd, from, to) })
        // Its system prompt names the old folder. It reads this at its next turn.
        store.mail.post(agent, systemMessage(text))
      }
    }
    for (const record of store.worktrees.unsettled()) {
      if (record.operation.worktree.mainCheckout !== from) continue
      store.worktrees.end(record)
      store.worktrees.begin(movedOperation(record.operation, to), record.startedAt)
    }
  })
}

function movedOperation(operation: Operation, to: string): Operation {
  const worktree = movedWorktree(operation.worktree, to)
  if (operation.kind === 'add') return { ...operation, worktree }
  const from = operation.worktree.mainCheckout
  const outcome = movedOutcome(operation.outcome, from, to)
  if (!operation.merge?.checkout) return { ...operation, worktree, outcome }
  const checkout = moved(operation.merge.checkout, from, to)
  return { ...operation, worktree, outcome, merge: { ...operation.merge, checkout } }
}
