import { isDeepStrictEqual } from 'node:util'
import { isPermissionItem, type Item } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import type { ResultEntry, ToolCall } from '#shared/transcript'
import type { Consultation, Denial, Prompt } from '../../runtimes/host'
import type { NativeHost, Opening, PermissionState } from '../../runtimes/native-host'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { OpenCall } from '../store/transcripts'
import type { SettingsFile } from '../settings/settings'
import type { Watch } from '../agents/watch'
import type { Run, Runs } from '../agents/runs'
import { effectiveMode, isAttended, isUnderDontAsk } from '../agents/permission-state'
import type { Denials } from './denials'

/** The steps of a tool call between the model's reply and its result, each committed before the next. */
export class Calls {
  readonly #store: Store
  readonly #runs: Runs
  readonly #watch: Watch
  readonly #settings: SettingsFile
  readonly #denials: Denials

  constructor(store: Store, runs: Runs, watch: Watch, settings: SettingsFile, denials: Denials) {
    this.#store = store
    this.#runs = runs
    this.#watch = watch
    this.#settings = settings
    this.#denials = denials
  }

  permissionState(
    agent: AgentRef,
    callId: string | null,
    lineage = this.#store.agents.lineage(agent.id),
  ): PermissionState {
    const call = callId === null ? undefined : this.#store.transcripts.openCall(agent.id, callId)
    const item = call && this.#itemOf(call)
    return {
      handedOver: call?.startedAt !== null,
      approved: item?.status === 'allowed',
      replayed: item?.type === 'denial',
      sandbox: (item?.status === 'allowed' && item.sandbox) || undefined,
      mode: effectiveMode(lineage),
      underDontAsk: isUnderDontAsk(lineage) || lineage.some((each) => this.#leftDontAskByHandoff(each)),
      // A prompt that is already with the user stays there, even if its agent has gone to the background.
      canPrompt:
        item !== undefined || isAttended(lineage) || this.#settings.current.backgroundPrompts === 'ask',
      grants: this.#store.sessions.grants(agent.sessionId),
    }
  }

  /** Asked again after a restart, it finds the same prompt, or the answer given in the meantime. */
  async ask(run: Run, callId: string, prompt: Prompt): ReturnType<NativeHost['ask']> {
    const { agent, signal } = run
    const { id } = this.#store.transaction(() => {
      const call = this.#open(agent, callId)
      const existing = this.#itemOf(call)
      const isSame =
        existing?.sandbox === (prompt.sandbox ?? null) && isDeepStrictEqual(existing.input, prompt.input)
      if (isSame) return existing
      this.#withdrawPrompt(call, 'cancelled')
      const item = this.#store.items.open(agent, { ...prompt, type: 'permission', callId, tool: call.name })
      this.#store.transcripts.updateCall(agent, callId, { itemId: item.id })
      return item
    })
    // A change to either may make the prompt needless.
    const basis = (): string => {
      const { mode, grants } = this.permissionState(agent, callId)
      return JSON.stringify([mode, grants])
    }
    const basisWhenAsked = basis()
    this.#runs.reconsider(run, id, false)
    const answer = await this.#watch.until(agent, signal, () => {
      const { status } = this.#store.items.get(id)
      if (status !== 'open') return status === 'allowed' ? 'allowed' : 'refused'
      return basis() === basisWhenAsked ? undefined : 'reconsider'
    })
    if (answer === 'reconsider') this.#runs.reconsider(run, id, true)
    return answer
  }

  deny(agent: AgentRef, callId: string, denial: Denial): void {
    this.#store.transaction(() => {
      const call = this.#open(agent, callId)
      this.#withdrawPrompt(call, 'cancelled')
      this.#denials.record(agent, call, denial)
    })
  }

  start(agent: AgentRef, callId: string, input?: Prompt['input']): void {
    this.#store.transaction(() => {
      const call = this.#open(agent, callId)
      this.#withdrawPrompt(call, 'allowed')
      const item = this.#itemOf(call)
      this.#denials.settleRepeats(
        item && isPermissionItem(item) ? item : { ...call, tool: call.name, input: input ?? call.input },
      )
      this.#store.transcripts.updateCall(agent, callId, { startedAt: Date.now() })
    })
  }

  /** Starts calls that were judged as the model `made` them, unless any was stored otherwise. */
  startAsMade(agent: AgentRef, calls: Opening['calls'], made: readonly ToolCall[]): boolean {
    const stored = this.#store.transcripts.openCalls(agent.id)
    const areSame = calls.every(({ id }) => {
      const [own, theirs] = [stored, made].map((all) => all.find((call) => call.id === id)?.input)
      return own && isDeepStrictEqual(own, theirs)
    })
    if (areSame) for (const { id, input } of calls) this.start(agent, id, input)
    return areSame
  }

  finish(agent: AgentRef, result: ResultEntry): void {
    this.#store.transaction(() => {
      this.#withdrawPrompt(this.#open(agent, result.callId), 'cancelled')
      this.#store.transcripts.append(agent, [result])
    })
  }

  consult(agent: AgentRef, callId: string, request: Consultation): void {
    this.#store.transaction(() => {
      const { name } = this.#open(agent, callId)
      const why = coded(`item.${request.type}`)
      const item = this.#store.items.open(agent, { ...request, why, callId, tool: name })
      this.#store.transcripts.updateCall(agent, callId, { itemId: item.id })
    })
  }

  async awaitResult({ agent, signal }: Run, callId: string): Promise<ResultEntry> {
    const { transcripts } = this.#store
    await this.#watch.until(agent, signal, () => (transcripts.openCall(agent.id, callId) ? undefined : true))
    return transcripts.resultOf(agent.id, callId)
  }

  /** A handoff can move a dontAsk agent to plan mode, but there is still nobody to approve its plan. */
  #leftDontAskByHandoff({ id, permissionMode, modeBeforePlan }: AgentRecord): boolean {
    if (permissionMode !== 'plan' || modeBeforePlan !== 'dontAsk') return false
    return this.#store.agents.brief(id).definition?.permissionMode === 'plan'
  }

  #open(agent: AgentRef, callId: string): OpenCall {
    const call = this.#store.transcripts.openCall(agent.id, callId)
    if (!call) throw new Error(`The call ${callId} already has its result.`)
    return call
  }

  #itemOf({ itemId }: OpenCall): Item | undefined {
    return itemId ? this.#store.items.get(itemId) : undefined
  }

  /** Closes a prompt that a new mode or grant has made needless. */
  #withdrawPrompt(call: OpenCall, status: 'allowed' | 'cancelled'): void {
    const item = this.#itemOf(call)
    if (item?.status === 'open') this.#store.items.resolve(item, status)
  }
}
