import type { ContentBlock, PromptResponse, SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import type { Connection } from './connection'
import { STEERING, steeringSchema } from './extensions'
import { LIMITS } from './limits'

/** The updates that come from a model's reply. */
export const SPEECH: SessionUpdate['sessionUpdate'][] = [
  'agent_message_chunk',
  'agent_thought_chunk',
  'tool_call',
]

export interface TurnEvents {
  /** Called in order with the agent's updates. */
  ended: (ending: { response: PromptResponse } | { error: unknown }) => Promise<void>
  /** Whether open calls or subagents explain a long silence. */
  isOccupied: () => boolean
  changed: () => void
}

/**
 * Sends a session's prompts, and knows whether its lead is at work. That takes more than an open prompt, since an
 * agent goes on by itself when a subagent or a command ends. Unless it reports its state, only silence ends that.
 */
export class Turns {
  readonly #connection: Connection
  readonly #sessionId: string
  readonly #events: TurnEvents
  readonly #stalled: NodeJS.Timeout
  #prompt: Promise<unknown> | undefined
  /** The last prompt whose turn would not take a message. */
  #unsteerable: Promise<unknown> | undefined
  /** Undefined for an agent that does not say. It is also busy while its subagents work. */
  #isBusy: boolean | undefined
  #isSpeaking = false
  #quiet: NodeJS.Timeout | undefined

  constructor(connection: Connection, sessionId: string, events: TurnEvents) {
    this.#connection = connection
    this.#sessionId = sessionId
    this.#events = events
    this.#stalled = setInterval(() => {
      if (this.isUnderWay(false) && !events.isOccupied()) connection.hang()
    }, LIMITS.stalledTurnMs)
    connection.signal.addEventListener('abort', () => {
      clearInterval(this.#stalled)
      clearTimeout(this.#quiet)
    })
  }

  get isPrompted(): boolean {
    return this.#prompt !== undefined
  }

  /** Whether the open turn has yet to turn a message down. */
  get isSteerable(): boolean {
    return this.isPrompted && this.#prompt !== this.#unsteerable
  }

  /** With `hasBackgroundWork`, the agent's being busy says nothing about its lead. */
  isUnderWay(hasBackgroundWork: boolean): boolean {
    return (
      this.isPrompted || this.#isSpeaking || !!this.#quiet || (this.#isBusy === true && !hasBackgroundWork)
    )
  }

  prompt(prompt: ContentBlock[]): void {
    const connection = this.#connection
    this.#stalled.refresh()
    this.#prompt = connection.agent
      .request('session/prompt', { sessionId: this.#sessionId, prompt })
      .then(
        (response) => ({ response }),
        (error: unknown) => ({ error }),
      )
      .then((ending) =>
        connection.inOrder(async () => {
          await this.#events.ended(ending)
          this.#prompt = undefined
          this.#rest()
        }),
      )
  }

  /** Adds a message to the open turn. False if the agent does not take it there. Throws if its process ends. */
  async steer(prompt: ContentBlock[]): Promise<boolean> {
    const connection = this.#connection
    const turn = this.#prompt
    const _meta = { steering: { idleBehavior: 'promptRequired' } }
    const request = connection.agent.request(STEERING, { sessionId: this.#sessionId, prompt, _meta })
    const answer = await connection.promptly(request).catch(() => {
      connection.signal.throwIfAborted()
      return { outcome: 'failed' }
    })
    const { outcome } = steeringSchema.parse(answer)
    const isTaken = outcome !== 'promptRequired' && outcome !== 'failed'
    if (outcome === 'startedNewTurn') this.expect()
    if (!isTaken) this.#unsteerable = turn
    return isTaken
  }

  /** Settles when the turn has ended, or the process has. */
  async cancel(): Promise<void> {
    this.#connection.agent.notify('session/cancel', { sessionId: this.#sessionId }).catch(() => undefined)
    this.#rest()
    await this.#prompt
  }

  /** The agent has sent anything at all. */
  heard(): void {
    this.#stalled.refresh()
  }

  /** The lead has said or done something. */
  spoke(): void {
    if (this.isPrompted) return
    if (this.#isBusy === undefined) this.expect()
    else this.#isSpeaking = this.#isBusy
  }

  /** Something has happened that the lead may answer by itself. */
  expect(): void {
    if (this.isPrompted || this.#connection.signal.aborted) return
    clearTimeout(this.#quiet)
    this.#quiet = setTimeout(() => {
      this.#quiet = undefined
      this.#events.changed()
    }, LIMITS.quietMs)
  }

  reportState(state: string): void {
    this.#isBusy = state !== 'idle'
    if (!this.#isBusy) this.#rest()
  }

  /** An agent that reports its state ends each turn with the cost. */
  reportCost(): void {
    if (this.#isBusy !== undefined && this.#isSpeaking) this.#rest()
  }

  #rest(): void {
    clearTimeout(this.#quiet)
    this.#quiet = undefined
    this.#isSpeaking = false
    this.#events.changed()
  }
}
