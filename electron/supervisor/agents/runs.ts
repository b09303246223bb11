import { EventEmitter, setMaxListeners } from 'node:events'
import type { Activity } from '#shared/activity'
import { patched, type Output, type OutputPatch } from '#shared/commands'
import type { AgentId, ItemId } from '#shared/ids'
import type { Events } from '#shared/protocol'
import type { State } from '#shared/sessions'
import type { Draft } from '#shared/transcript'
import type { AgentRef } from '../store/table'
import type { RunRef } from '../../worker/protocol'

/** Why a run is held up, as its row shows it. */
export interface Hold {
  state: State
  doing: Activity
}

/** An agent, with the lead or teammate whose worker it shares. */
export interface RootedAgent extends AgentRef {
  rootId: AgentId
}

export interface Run {
  ref: RunRef
  agent: RootedAgent
  /** Aborts when the run is over, whatever ended it. */
  signal: AbortSignal
  hold: Hold | null
  /** How many of its requests to the model are under way, or have a reply that is not stored yet. */
  requests: number
  draft: Draft | null
  /** What its running calls have printed, by call id. */
  outputs: Map<string, Output>
  /** Hooks have yet to see that output, and may hide some of it. */
  outputAwaitsHooks: boolean
  /** Prompts that the runtime is deciding again, which do not need the user meanwhile. */
  reconsidering: Set<ItemId>
}

/**
 * Each agent's current run and count of background commands, in memory only.
 * It starts nothing and stores nothing.
 */
export class Runs extends EventEmitter<{
  change: [AgentRef]
  delta: [AgentId, Draft | null]
  output: [Events['output']]
}> {
  readonly #runs = new Map<AgentId, Run & { controller: AbortController }>()
  readonly #commands = new Map<AgentId, { agent: RootedAgent; count: number }>()
  #lastId = 0

  begin({ id, sessionId, rootId }: RootedAgent): Run {
    const controller = new AbortController()
    setMaxListeners(0, controller.signal)
    const ref = { id: ++this.#lastId, agentId: id, sessionId }
    const run = {
      ref,
      agent: { id, sessionId, rootId },
      controller,
      signal: controller.signal,
      hold: null,
      requests: 0,
      draft: null,
      outputs: new Map<string, Output>(),
      outputAwaitsHooks: false,
      reconsidering: new Set<ItemId>(),
    }
    this.#runs.set(id, run)
    this.emit('change', run.agent)
    return run
  }

  /** Ends the agent's run, if it has one, and returns it. */
  end(agentId: AgentId): Run | undefined {
    const run = this.#runs.get(agentId)
    if (!run) return undefined
    this.#runs.delete(agentId)
    this.stream(run, null)
    run.controller.abort()
    this.emit('change', run.agent)
    return run
  }

  of(agentId: AgentId): Run | undefined {
    return this.#runs.get(agentId)
  }

  /** Throws for a run that was stopped or replaced, so that it can change nothing. */
  current({ id, agentId }: RunRef): Run {
    const run = this.#runs.get(agentId)
    if (run?.ref.id !== id) throw new Error('This run is over.')
    return run
  }

  all(): Run[] {
    return [...this.#runs.values()]
  }

  /** Shows the run as held for as long as `wait` takes. */
  async holding<T>(run: Run, hold: Hold, wait: Promise<T>): Promise<T> {
    this.setHold(run, hold)
    try {
      return await wait
    } finally {
      this.setHold(run, null)
    }
  }

  setHold(run: Run, hold: Hold | null): void {
    run.hold = hold
    this.emit('change', run.agent)
  }

  reconsider(run: Run, id: ItemId, isUnderWay: boolean): void {
    if (isUnderWay) run.reconsidering.add(id)
    else run.reconsidering.delete(id)
    this.emit('change', run.agent)
  }

  stream(run: Run, delta: Draft | null): void {
    if (!delta && !run.draft) return
    const { thinking = '', text = '' } = run.draft ?? {}
    run.draft = delta && { thinking: thinking + delta.thinking, text: text + delta.text }
    this.emit('delta', run.agent.id, delta)
  }

  showOutput(run: Run, callId: string, patch: OutputPatch, awaitsHooks: boolean): void {
    run.outputAwaitsHooks = awaitsHooks
    run.outputs.set(callId, patched(run.outputs.get(callId), patch))
    this.emit('output', { agentId: run.agent.id, callId, patch })
  }

  setCommands(agent: RootedAgent, count: number): void {
    if (count === 0) this.#commands.delete(agent.id)
    else this.#commands.set(agent.id, { agent, count })
    this.emit('change', agent)
  }

  get hasCommands(): boolean {
    return this.#commands.size > 0
  }

  commandsOf(agentId: AgentId): number {
    return this.#commands.get(agentId)?.count ?? 0
  }

  get commandOwners(): RootedAgent[] {
    return Array.from(this.#commands.values(), ({ agent }) => agent)
  }

  withCommands(rootId: AgentId): RootedAgent[] {
    return this.commandOwners.filter((agent) => agent.rootId === rootId)
  }

  isIdle(rootId: AgentId): boolean {
    return this.withCommands(rootId).length === 0 && !this.all().some(({ agent }) => agent.rootId === rootId)
  }
}
