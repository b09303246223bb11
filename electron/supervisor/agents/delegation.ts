import { TreelineError } from '#shared/errors'
import { shortId, type AgentId } from '#shared/ids'
import { resolveModel, unknownModelMessage } from '#shared/models'
import { MAX_DEPTH } from '#shared/sessions'
import { textBlock, textResult, type ResultEntry } from '#shared/transcript'
import type { Assignment } from '../../engine/host'
import { isRunning, type AgentRecord, type Brief } from '../../store/agents'
import type { Store } from '../../store/store'
import type { Environments } from '../environments'
import type { SettingsFile } from '../settings'
import type { Lifecycle } from './lifecycle'
import { newAgent, newAgentId } from './new-agent'
import { nameOf } from './reports'
import { retryNote } from './retry-note'
import type { Run } from './runs'
import type { Worktrees } from './worktrees'

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  worktrees: Worktrees
  environments: Environments
  settings: SettingsFile
}

/** How subagents come to be and change sides: started by a call, retried, or sent to the background. */
export class Delegation {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** The child and its link to the call commit together, so no crash can start it twice. */
  async start(run: Run, callId: string, assignment: Assignment): Promise<void> {
    const { store, worktrees } = this.#deps
    const { definition, description, task, skill, background } = assignment
    const parent = store.agents.get(run.agent.id)
    if (parent.depth >= MAX_DEPTH) throw new Error(`Subagents nest no deeper than ${MAX_DEPTH}.`)
    const id = newAgentId()
    const model = this.#modelFor(assignment.model, parent)
    const place = assignment.isolated
      ? await worktrees.create(parent, `agent-${shortId(id)}`, assignment.worktreeBase)
      : { cwd: parent.cwd, worktree: null }
    const child = newAgent({
      ...place,
      id,
      sessionId: parent.sessionId,
      parentId: parent.id,
      callId,
      depth: parent.depth + 1,
      kind: 'subagent',
      type: definition.name,
      description,
      color: definition.color ?? null,
      model,
      effort: assignment.effort ?? parent.effort,
      permissionMode:
        definition.permissionMode === 'bypassPermissions' ? null : (definition.permissionMode ?? null),
      background,
    })
    if (run.signal.aborted) await worktrees.discardUnused(child)
    run.signal.throwIfAborted()
    store.transaction(() => {
      this.#launch(child, { definition, task, skill }, task)
      if (background) store.transcripts.append(parent, [this.#inBackground(callId, child, 'started in')])
      else store.transcripts.updateCall(parent, callId, { childId: id })
    })
  }

  /** Starts the agent's task afresh in a foreground twin, whose prompts reach the user. */
  retry(original: AgentRecord): AgentId {
    const { store, lifecycle } = this.#deps
    return store.transaction(() => {
      const denials = store.agents
        .subtree(original.id)
        .flatMap((agent) => store.items.ofAgent(agent.id))
        .filter((item) => item.kind === 'denial')
      this.#checkRetriable(original, denials.length)
      const awaitingCall = store.transcripts.callAwaiting(original.id)
      lifecycle.stop(original.id, 'Stopped, to be retried in the foreground.', { report: false })
      const { sessionId, parentId, depth, kind, type, description, color, model, effort, permissionMode } =
        original
      const twin = newAgent({
        ...{ sessionId, parentId, depth, kind, type, description, color, model, effort, permissionMode },
        cwd: original.cwd,
        worktree: original.worktree,
        retryOf: original.id,
      })
      // The twin takes the worktree over, so that nothing clears it away as the original's.
      store.agents.update(original, { worktree: null })
      const brief = store.agents.brief(original.id)
      this.#launch(twin, brief, `${brief.task}\n\n${retryNote(store, original, denials)}`)
      for (const denial of denials) if (denial.status === 'open') store.items.resolve(denial, 'retried')
      if (awaitingCall) {
        store.transcripts.updateCall({ id: awaitingCall.agentId, sessionId }, awaitingCall.id, {
          childId: twin.id,
        })
      }
      return twin.id
    })
  }

  /** Unblocks the parent of a foreground subagent. Given a blocked agent, it moves those that block it. */
  sendToBackground(target: AgentRecord): void {
    const { store, environments } = this.#deps
    if (environments.of(store.sessions.get(target.sessionId)).CLAUDE_CODE_DISABLE_BACKGROUND_TASKS === '1') {
      throw new TreelineError(
        'conflict',
        'This session keeps every agent in the foreground (CLAUDE_CODE_DISABLE_BACKGROUND_TASKS).',
      )
    }
    const inForeground = (agent: AgentRecord): boolean =>
      agent.parentId !== null && !agent.background && isRunning(agent)
    const movers = inForeground(target) ? [target] : store.agents.children(target.id).filter(inForeground)
    if (movers.length === 0)
      throw new TreelineError('conflict', 'No subagent is running in the foreground here.')
    store.transaction(() => {
      for (const agent of movers) {
        store.agents.update(agent, { background: true })
        const call = store.transcripts.callAwaiting(agent.id)
        const parent = call && store.agents.get(call.agentId)
        if (parent)
          store.transcripts.append(parent, [this.#inBackground(call.id, agent, 'was moved by the user to')])
      }
    })
  }

  /** For the TaskStop tool. An agent may stop only what runs below it. */
  stopDescendant(callerId: AgentId, id: string): string {
    const { store, lifecycle } = this.#deps
    const target = store.agents.subtree(callerId).find((agent) => agent.id === id && agent.id !== callerId)
    if (!target) throw new Error(`No background command or subagent of yours has the id "${id}".`)
    if (!isRunning(target)) return `${nameOf(target)} has already ended (${target.phase}).`
    const callerIsTold = target.parentId === callerId && !store.transcripts.callAwaiting(target.id)
    lifecycle.stop(target.id, 'Stopped by the agent above it.', { report: !callerIsTold })
    return `${nameOf(target)} was stopped.`
  }

  #launch(agent: AgentRecord, brief: Brief, text: string): void {
    this.#deps.store.agents.insert(agent, brief)
    const from = agent.parentId ?? undefined
    this.#deps.lifecycle.post(agent, {
      kind: 'message',
      origin: 'task',
      from,
      skill: brief.skill,
      content: [textBlock(text)],
    })
  }

  #checkRetriable(agent: AgentRecord, denials: number): void {
    if (!agent.parentId) {
      throw new TreelineError(
        'conflict',
        'Only a subagent can be retried. Allow the denied call, or send the session a message.',
      )
    }
    const twin = this.#deps.store.agents
      .children(agent.parentId)
      .find((sibling) => sibling.retryOf === agent.id)
    if (twin)
      throw new TreelineError('conflict', `This agent has already been retried, as ${shortId(twin.id)}.`)
    if (denials === 0 && agent.phase !== 'failed' && agent.phase !== 'stopped') {
      throw new TreelineError('conflict', 'This agent has no denial to retry. Send it a message instead.')
    }
  }

  #modelFor(name: string | null, parent: AgentRecord): string {
    const { store, environments, settings } = this.#deps
    const { models } = settings.current
    if (name === null) return parent.model
    // An alias of the parent's own family keeps the parent's version.
    if (parent.model.includes(`-${name.toLowerCase()}-`)) return parent.model
    const model = resolveModel(name, models, environments.of(store.sessions.get(parent.sessionId)))
    if (!model) throw new Error(unknownModelMessage(name))
    return model
  }

  #inBackground(callId: string, child: AgentRecord, how: string): ResultEntry {
    const text = [
      `${nameOf(child)} ${how} the background. Its report will reach you as a message: carry on with other work, or end your turn to wait for it.`,
      ...(this.#deps.store.agents.brief(child.id).definition?.oneShot ? [] : [`agentId: ${child.id}`]),
    ].join('\n')
    return { ...textResult(callId, 'ok', text), summary: 'in the background' }
  }
}
