import { codedOf, conflict, TreelineError } from '#shared/errors'
import { coded, joined, verbatim } from '#shared/language/coded'
import type { WorktreeOutcome } from '#shared/review'
import { UnsettledError } from '../../landing/git-queue'
import { leftoverOf } from '../../landing/landing'
import type { AgentRecord } from '../../store/agents'
import type { Modules } from '../modules'

/** A queue of one, into the default target. `expected` only guards against that having changed. */
export async function mergeAlone(
  { landing, merges, worktrees }: Modules,
  agent: AgentRecord,
  expected: string | undefined,
  signal: AbortSignal,
): Promise<WorktreeOutcome> {
  const { target } = await landing.defaults(agent.id)
  if (expected && target !== expected) {
    const cause = target
      ? coded('merge.otherBranch', { branch: target, wanted: expected })
      : coded('merge.detached')
    throw conflict('worktree.unchanged', { cause })
  }
  merges.add([agent], { squash: false, stopCommands: false, target: target ?? undefined })
  const { state, why, output } = await merges.ended(agent.id, signal)
  const worktree = worktrees.ownerFor(agent.id)?.worktree
  if (state === 'merged' && why.code !== 'worktree.changedMeanwhile' && worktree?.outcome)
    return worktree.outcome
  const cause = output ? joined([why, verbatim(output)], '\n') : why
  const isUnchanged = state !== 'merged' && !(worktree && worktrees.queue.isUnsettled(worktree.path))
  throw isUnchanged ? conflict('worktree.unchanged', { cause }) : new TreelineError('conflict', cause)
}

export async function putAway(
  { landing, merges, dispatcher }: Modules,
  { id, sessionId }: AgentRecord,
  action: 'keep' | 'discard',
): Promise<WorktreeOutcome> {
  await Promise.all([merges.cancel(id), dispatcher.quiet(sessionId)])
  const finished = await landing.putAway(id, action).catch((error: unknown) => {
    throw error instanceof UnsettledError ? error : conflict('worktree.unchanged', { cause: codedOf(error) })
  })
  merges.dismiss(id)
  const leftover = leftoverOf(finished)
  if (leftover) throw new TreelineError('conflict', leftover)
  return finished.outcome
}
