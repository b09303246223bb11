import { conflict } from '#shared/errors'
import { shortId, type AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import { isDelegate } from '#shared/sessions'
import { systemMessage } from '#shared/transcript'
import { launch, newAgent } from '../agents/new-agent'
import type { Lifecycle } from '../agents/lifecycle'
import { effectiveMode, withPrompts } from '../agents/permission-state'
import { describeDenial } from '../agents/reports'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import { readAttempts, type Attempt, type Attempts } from './attempts'

/** Starts a new agent in the original's place, with its task and a note of what it did and was denied. */
export function startRetry(
  store: Store,
  lifecycle: Lifecycle,
  original: AgentRecord,
  denials: readonly Item[],
  earlier: Attempts,
): AgentId {
  const attempts = readAttempts(store, original.id, earlier)
  const { beforeHandoffs, ...current } = store.agents.brief(original.id)
  const task = laterTask(attempts.get(original.id), denials) ?? current.task
  const brief = { ...current, task, definition: beforeHandoffs?.definition ?? current.definition }
  const { sessionId, kind, name, description, cwd, worktree } = original
  const { leadId, capabilities } = store.sessions.get(sessionId)
  // Of an outside agent's tree, only the lead can be given the retry's report.
  const { parentId, depth } = capabilities.delegation ? original : { parentId: leadId, depth: 1 }
  const { type, color, model, effort, permissionMode } = beforeHandoffs ?? original
  const retry = newAgent({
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
  // The retry takes over the worktree, so that it is not removed when the original ends.
  store.agents.update(original, { worktree: null })
  launch(store, lifecycle, retry, brief, retryNote(attempts, denials))
  return retry.id
}

/** An outside agent's lead keeps its conversation, and tries its own denied calls again in a mode that asks. */
export function retryInPlace(
  store: Store,
  lifecycle: Lifecycle,
  lead: AgentRecord,
  denials: readonly Item[],
): void {
  for (const denial of denials) store.items.resolve(denial, 'retried')
  store.agents.update(lead, { permissionMode: withPrompts(effectiveMode([lead])), modeBeforePlan: null })
  const calls = denials.slice(-MAX_NAMED).map(describeDenial).join('\n')
  lifecycle.post(lead, { ...systemMessage(coded('told.retry', { calls })), opensTurn: true })
}

/** An agent used as a tool may have had several tasks. This finds the denied one, unless that was the first. */
function laterTask(attempt: Attempt | undefined, denials: readonly Item[]): string | undefined {
  const deniedAt = denials.findLast(({ status }) => status === 'open')?.createdAt ?? Infinity
  return attempt?.tasks.slice(1).findLast(({ at }) => at <= deniedAt)?.text
}

function retryAgentOf(store: Store, { id, sessionId }: AgentRecord): AgentRecord | undefined {
  return store.agents.inSession(sessionId).find(({ retryOf }) => retryOf === id)
}

export function checkRetriable(store: Store, agent: AgentRecord): void {
  if (!agent.parentId || !isDelegate(agent)) {
    const denied = store
      .denialsBelow(agent.id)
      .find(({ status, agentId }) => status === 'open' && isDelegate(store.agents.get(agentId)))
    throw denied
      ? conflict('retry.deniedBelow', { id: shortId(denied.agentId) })
      : conflict('retry.notSubagent')
  }
  const retry = retryAgentOf(store, agent)
  if (retry) throw conflict('retry.already', { id: shortId(retry.id) })
  // A retry redoes the work of every agent below its original, unless one was resumed and denied again since.
  const isDeniedAgain = store.denialsBelow(agent.id).some(({ status }) => status === 'open')
  const [cover] = store.agents.lineage(agent.id).flatMap((above) => retryAgentOf(store, above) ?? [])
  if (cover && !isDeniedAgain && cover.createdAt >= agent.createdAt) {
    throw conflict('retry.covered', { id: shortId(cover.id) })
  }
  if (store.denialsBelow(agent.id).length === 0 && agent.phase !== 'failed' && agent.phase !== 'stopped') {
    throw conflict('retry.noDenial')
  }
}

const MAX_NAMED = 60

/** Tells a retry what the attempts before it did, so that it neither repeats nor undoes that. */
function retryNote(attempts: Attempts, denials: readonly Item[]): string {
  const changes = [...new Set(attempts.values().flatMap((attempt) => attempt.changes))]
  const omitted = changes.length - MAX_NAMED
  return [
    'The user is retrying this task in the foreground, where they can be asked for permission.',
    ...(denials.length > 0
      ? ['The earlier attempt was denied these calls:', ...denials.slice(-MAX_NAMED).map(describeDenial)]
      : []),
    changes.length > 0
      ? '\nIt had already done the following. Check the current state and build on it, without repeating it:'
      : '\nIt changed nothing.',
    ...(omitted > 0 ? [`- ${omitted} earlier steps, then:`] : []),
    ...changes.slice(-MAX_NAMED),
  ].join('\n')
}
