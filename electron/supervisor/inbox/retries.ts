import { TreelineError } from '#shared/errors'
import { shortId, type AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { isDelegate } from '#shared/sessions'
import { textOf } from '#shared/transcript'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import { launch } from '../agents/launch'
import type { Lifecycle } from '../agents/lifecycle'
import { newAgent } from '../agents/new-agent'
import { retryNote } from './retry-note'

/** Starts an agent's task afresh in a foreground twin, whose prompts reach the user. */
export function retry(store: Store, lifecycle: Lifecycle, original: AgentRecord): AgentId {
  return store.transaction(() => {
    checkRetriable(store, original)
    const awaitingCall = store.transcripts.callAwaiting(original.id)
    lifecycle.stop(original.id, 'Stopped, to be retried in the foreground.', { report: false })
    const denials = store.denialsBelow(original.id)

    const { beforeHandoffs, ...current } = store.agents.brief(original.id)
    const task = laterTask(store, original, denials) ?? current.task
    const brief = { ...current, task, definition: beforeHandoffs?.definition ?? current.definition }
    const { sessionId, parentId, depth, kind, name, description, cwd, worktree } = original
    const { type, color, model, effort, permissionMode } = beforeHandoffs ?? original
    const twin = newAgent({
      sessionId,
      parentId,
      depth,
      kind,
      name,
      description,
      cwd,
      worktree,
      type,
      color,
      model,
      effort,
      permissionMode,
      retryOf: original.id,
    })
    // The twin takes the worktree over, so that nothing clears it away as the original's.
    store.agents.update(original, { worktree: null })
    launch(store, lifecycle, twin, brief, retryNote(store, original, denials))
    for (const denial of denials) if (denial.status === 'open') store.items.resolve(denial, 'retried')
    if (awaitingCall) {
      store.transcripts.updateCall({ id: awaitingCall.agentId, sessionId }, awaitingCall.id, {
        childId: twin.id,
      })
    }
    return twin.id
  })
}

/** A tool agent that keeps its history has a task for each call. This is the one that went wrong, unless the first did. */
function laterTask(store: Store, { id }: AgentRecord, denials: readonly Item[]): string | undefined {
  const deniedAt = denials.findLast(({ status }) => status === 'open')?.createdAt ?? Infinity
  const task = store.transcripts
    .after(id, 0)
    .flatMap((entry) => (entry.kind === 'message' && entry.origin === 'task' ? [entry] : []))
    .slice(1)
    .findLast(({ at }) => at <= deniedAt)
  return task && (task.display ?? textOf(task.content))
}

function twinOf(store: Store, { id, parentId }: AgentRecord): AgentRecord | undefined {
  return parentId ? store.agents.children(parentId).find(({ retryOf }) => retryOf === id) : undefined
}

function checkRetriable(store: Store, agent: AgentRecord): void {
  if (!agent.parentId || !isDelegate(agent)) {
    const denied = store
      .denialsBelow(agent.id)
      .find(({ status, agentId }) => status === 'open' && isDelegate(store.agents.get(agentId)))
    const advice = denied
      ? `Below this agent, ${shortId(denied.agentId)} was denied.`
      : 'Allow the denied call, or send the agent a message.'
    throw new TreelineError('conflict', `Only a subagent can be retried. ${advice}`)
  }
  const twin = twinOf(store, agent)
  if (twin)
    throw new TreelineError('conflict', `This agent has already been retried, as ${shortId(twin.id)}.`)
  // A twin does the work of all that was below its original, apart from what the user has resumed there since.
  const isDeniedAgain = store.denialsBelow(agent.id).some(({ status }) => status === 'open')
  const [cover] = store.agents.lineage(agent.id).flatMap((above) => twinOf(store, above) ?? [])
  if (cover && !isDeniedAgain && cover.createdAt >= agent.createdAt) {
    throw new TreelineError(
      'conflict',
      `The agent above this one has been retried, as ${shortId(cover.id)}, and that covers it.`,
    )
  }
  if (store.denialsBelow(agent.id).length === 0 && agent.phase !== 'failed' && agent.phase !== 'stopped') {
    throw new TreelineError('conflict', 'This agent has no denial to retry. Send it a message instead.')
  }
}
