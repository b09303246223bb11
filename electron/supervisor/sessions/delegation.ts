import type { Definition } from '#shared/definitions'
import { conflict } from '#shared/errors'
import { shortId, type AgentId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { PermissionMode } from '#shared/permissions'
import { isSwitchedOn } from '#shared/session-options'
import { MAX_DEPTH } from '#shared/sessions'
import { agentCalled, MAX_TEAMMATES } from '#shared/teams'
import { oneLine } from '#shared/text'
import {
  notice,
  summarised,
  textBlock,
  textResult,
  type HandoffEntry,
  type ResultEntry,
} from '#shared/transcript'
import type { Child } from '../../runtimes/host'
import type { Assignment } from '../../runtimes/native-host'
import type { Environments } from '../credentials/environments'
import type { Worktrees } from '../landing/worktrees'
import type { Budgets } from '../spending/budgets'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { Lifecycle } from '../agents/lifecycle'
import { childOf, forkOf, launch, newAgentId } from '../agents/new-agent'
import { effectiveMode } from '../agents/permission-state'
import { nameOf } from '../agents/reports'
import type { Run } from '../agents/runs'

interface Dependencies {
  store: Store
  lifecycle: Lifecycle
  worktrees: Worktrees
  budgets: Budgets
  environments: Environments
}

/** Starts subagents, forks, tool agents and teammates, sends them to the background and stops them. */
export class Delegation {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** The child and its link to the call commit together, so no crash can start it twice. */
  async start(run: Run, callId: string, assignment: Assignment): Promise<void> {
    const { store, lifecycle, worktrees, budgets, environments } = this.#deps
    const parent = store.agents.get(run.agent.id)
    if (this.#continueThread(parent, callId, assignment)) return
    const { kind, definition, description, task, name = null, skill, thread, background } = assignment
    const id = newAgentId()
    const model = assignment.model ?? parent.model
    const place = assignment.isolated
      ? await worktrees.plan(
          { name: `agent-${shortId(id)}`, from: parent.cwd, base: assignment.worktreeBase },
          environments.of(store.sessions.get(parent.sessionId)),
        )
      : undefined
    // Nothing is awaited between the last check and the commit, so parallel calls cannot pass the cap together.
    for (let hold; (hold = budgets.holdOnSpawn(run));) {
      try {
        // Marked as not started, so that it runs again after a crash. A skill's call may already have run commands.
        if (!skill) store.transcripts.updateCall(parent, callId, { startedAt: null })
      } finally {
        await hold
      }
    }
    run.signal.throwIfAborted()
    store.transaction(() => {
      this.#checkLimits(parent, kind, name)
      const fork = kind === 'fork' ? forkOf(store, parent, task) : undefined
      const effort = assignment.effort ?? parent.effort
      const child = childOf(parent, definition, {
        id,
        callId,
        kind,
        description,
        model,
        effort,
        background,
        ...place,
        ...fork?.fields,
        ...(name && { name }),
      })
      const note = fork && place && `You work in a worktree of your own now: ${place.cwd}`
      launch(store, lifecycle, child, { definition, task, skill, thread, ...fork?.brief }, note)
      store.insights.setChoosers(id, assignment.choosers)
      if (background || kind === 'teammate')
        store.transcripts.append(parent, [this.#backgroundResult(callId, child, 'started in')])
      else this.#link(parent, callId, id)
    })
  }

  /** Stores a child that the parent's runtime has started, or resumed, by itself. */
  addReported(parent: AgentRecord, { task, ...fields }: Child): AgentRecord {
    const { store, lifecycle } = this.#deps
    const { outsideId, callId, background } = fields
    return store.transaction(() => {
      const known = store.agents.children(parent.id).find((agent) => agent.outsideId === outsideId)
      const child = known ?? childOf(parent, null, { ...fields, kind: 'subagent' })
      if (known) store.agents.update(known, { background })
      else store.agents.insert(child, { definition: null, task })
      // One that is still active is being reported again after a crash, and has its task already.
      if (child.phase !== 'active')
        store.transcripts.append(child, [
          { kind: 'message', origin: 'task', from: parent.id, content: [textBlock(task)] },
        ])
      if (callId && !background) this.#link(parent, callId, child.id)
      lifecycle.wake(child.id, { reported: true })
      return child
    })
  }

  #link(parent: AgentRecord, callId: string, childId: AgentId): void {
    const { transcripts } = this.#deps.store
    const startedAt = transcripts.openCall(parent.id, callId)?.startedAt ?? Date.now()
    transcripts.updateCall(parent, callId, { childId, startedAt })
  }

  /** For the user's `/fork`. The parent is not disturbed, and first hears of it from the report. */
  fork(parent: AgentRecord, directive: string): AgentId {
    const { store, lifecycle } = this.#deps
    return store.transaction(() => {
      this.#checkLimits(parent, 'fork', null)
      const { fields, brief } = forkOf(store, parent, directive)
      const fork = childOf(parent, null, {
        kind: 'fork',
        description: oneLine(directive, 120),
        background: true,
        ...fields,
      })
      launch(store, lifecycle, fork, brief)
      store.transcripts.append(parent, [
        notice('info', coded('notice.forked', { name: fork.name ?? '', directive: oneLine(directive, 300) })),
      ])
      return fork.id
    })
  }

  /** Unblocks the parent of a foreground subagent. Given a blocked agent, it moves those that block it. */
  sendToBackground(target: AgentRecord): void {
    const { store, environments } = this.#deps
    const env = environments.of(store.sessions.get(target.sessionId))
    if (isSwitchedOn(env, 'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS')) throw conflict('agent.foregroundOnly')
    const inForeground = (agent: AgentRecord): boolean =>
      agent.depth > 0 && !agent.background && isRunning(agent)
    const movers = inForeground(target) ? [target] : store.agents.children(target.id).filter(inForeground)
    if (movers.length === 0) throw conflict('agent.noneInForeground')
    store.transaction(() => {
      for (const agent of movers) {
        store.agents.update(agent, { background: true })
        const call = store.transcripts.callAwaiting(agent.id)
        const parent = call && store.agents.get(call.agentId)
        if (parent)
          store.transcripts.append(parent, [
            this.#backgroundResult(call.id, agent, 'was moved by the user to'),
          ])
      }
    })
  }

  /** For the TaskStop tool. An agent may stop only what runs below it. */
  stopDescendant(callerId: AgentId, handle: string): string {
    const { store, lifecycle } = this.#deps
    const target = agentCalled(handle, store.agents.subtree(callerId).slice(1))
    if (!target)
      throw new Error(`No background command, subagent or teammate of yours has the id or name "${handle}".`)
    if (!isRunning(target) && target.kind !== 'teammate')
      return `${nameOf(target)} has already ended (${target.phase}).`
    const callerIsTold = target.parentId === callerId && !store.transcripts.callAwaiting(target.id)
    lifecycle.stop(target.id, coded('stop.byParent'), { report: !callerIsTold })
    return `${nameOf(target)} was stopped.`
  }

  /** A tool agent that keeps its history takes each later call as its next task. */
  #continueThread(parent: AgentRecord, callId: string, { thread, task }: Assignment): boolean {
    const { store, lifecycle } = this.#deps
    const child =
      thread &&
      store.agents.children(parent.id).findLast(({ id }) => store.agents.brief(id).thread === thread)
    if (!child) return false
    if (child.stoppedByUser)
      throw new Error(`The user stopped ${nameOf(child)}, and only they can resume it.`)
    store.transaction(() => {
      store.agents.update(child, { callId, background: false })
      store.transcripts.updateCall(parent, callId, { childId: child.id })
      lifecycle.post(child, { kind: 'message', origin: 'task', from: parent.id, content: [textBlock(task)] })
    })
    return true
  }

  #checkLimits(parent: AgentRecord, kind: Assignment['kind'], name: string | null): void {
    const agents = this.#deps.store.agents.inSession(parent.sessionId)

    if (parent.depth >= MAX_DEPTH) throw new Error(`Subagents nest no deeper than ${MAX_DEPTH}.`)
    if (kind === 'teammate' && parent.kind !== 'lead')
      throw new Error("Only a session's lead can start teammates. Start a subagent instead.")
    if (kind === 'teammate' && agents.filter((agent) => agent.kind === kind).length >= MAX_TEAMMATES)
      throw new Error(`A team has at most ${MAX_TEAMMATES} teammates.`)
    const namesake = name === null ? undefined : agentCalled(name, agents)
    if (namesake && (isRunning(namesake) || namesake.kind === 'teammate')) {
      throw new Error(
        `An agent is already called "${namesake.name ?? ''}". Send it a message, or choose another name.`,
      )
    }
  }

  /** The result of a call whose agent continues in the background. */
  #backgroundResult(callId: string, child: AgentRecord, how: string): ResultEntry {
    const isTeammate = child.kind === 'teammate'
    const text = [
      isTeammate
        ? `${nameOf(child)} has started. You will hear when it goes idle: carry on with other work, or end your turn to wait.`
        : `${nameOf(child)} ${how} the background. Its report will reach you as a message: carry on with other work, or end your turn to wait for it.`,
      ...(this.#deps.store.agents.brief(child.id).definition?.oneShot ? [] : [`agentId: ${child.id}`]),
    ].join('\n')
    return {
      ...textResult(callId, 'ok', text),
      ...summarised(coded(isTeammate ? 'summary.teammate' : 'summary.background')),
    }
  }
}

const NARROWEST_FIRST: readonly PermissionMode[] = [
  'plan',
  'dontAsk',
  'default',
  'acceptEdits',
  'auto',
  'bypassPermissions',
]

/** Switches an agent to another definition, in the commit that answers its transfer call. Its id stays. */
export function handOff(
  store: Store,
  ref: AgentRef,
  target: { definition: Definition; model: string },
  entries: [ResultEntry, HandoffEntry],
): void {
  const { definition } = target
  store.transaction(() => {
    const { type, color, model, effort, permissionMode } = store.agents.get(ref.id)
    const brief = store.agents.brief(ref.id)
    const now = { definition: brief.definition, type, color, model, effort, permissionMode }
    const beforeHandoffs = brief.beforeHandoffs ?? now
    const current = effectiveMode(store.agents.lineage(ref.id))
    const wanted = definition.permissionMode ?? current
    const narrows = NARROWEST_FIRST.indexOf(wanted) < NARROWEST_FIRST.indexOf(current)
    store.agents.updateBrief(ref.id, { ...brief, definition, beforeHandoffs })
    store.agents.update(ref, {
      type: definition.name,
      color: definition.color ?? null,
      model: target.model,
      effort: definition.effort ?? effort,
      ...(narrows && { permissionMode: wanted, modeBeforePlan: wanted === 'plan' ? permissionMode : null }),
    })
    store.transcripts.append(ref, entries)
  })
}
