import { randomUUID } from 'node:crypto'
import type * as acp from '@agentclientprotocol/sdk/unstable'
import type { ScriptedProcess } from './scripted-process'

const OPTIONS: acp.PermissionOption[] = [
  { optionId: 'allow', name: 'Yes', kind: 'allow_once' },
  { optionId: 'always', name: 'Yes, and do not ask again', kind: 'allow_always' },
  { optionId: 'reject', name: 'No', kind: 'reject_once' },
]

export interface ScriptedCall {
  id: string
  /** Gives the id of the chosen option (by default `allow`, `always` or `reject`), or `cancelled`. */
  ask(options?: acp.PermissionOption[]): Promise<string>
  finish(text: string, status?: acp.ToolCallStatus): Promise<void>
}

/** What a test makes a session, or a child session, do. It may go on after its prompt has returned. */
export class ScriptedSession {
  /** Its config options' values, by id. */
  config: Record<string, unknown> = {}
  /** Messages that steered a turn, oldest first. */
  readonly steered: string[] = []
  #cancel = Promise.withResolvers<void>()
  readonly #children: ScriptedSession[] = []

  constructor(
    readonly id: string,
    readonly client: acp.AgentContext,
    readonly process: ScriptedProcess,
    /** What `session/load` replays. */
    readonly history: acp.SessionNotification[] = [],
    readonly parent?: ScriptedSession,
  ) {}

  /** Settles at the next `session/cancel` for this session. */
  get cancelled(): Promise<void> {
    return this.#cancel.promise
  }

  cancel(sessionId: string): void {
    for (const child of this.#children) child.cancel(sessionId)
    if (sessionId !== this.id) return
    this.#cancel.resolve()
    this.#cancel = Promise.withResolvers()
  }

  update(update: acp.SessionUpdate): Promise<void> {
    const notification = { sessionId: this.id, update }
    this.history.push(notification)
    return this.client.notify('session/update', notification)
  }

  say(text: string): Promise<void> {
    return this.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })
  }

  think(text: string): Promise<void> {
    return this.update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text } })
  }

  /** Reports the running total, in dollars. */
  cost(amount: number): Promise<void> {
    return this.update({
      sessionUpdate: 'usage_update',
      used: 1000,
      size: 200_000,
      cost: { amount, currency: 'USD' },
    })
  }

  /** Announces a call, by default as one that runs a command. */
  async call(name: string, rawInput: object, fields: Partial<acp.ToolCall> = {}): Promise<ScriptedCall> {
    const toolCall = {
      toolCallId: randomUUID(),
      title: name,
      name,
      kind: 'execute' as const,
      rawInput,
      ...fields,
    }
    const { toolCallId } = toolCall
    await this.update({ sessionUpdate: 'tool_call', status: 'pending', ...toolCall })
    return {
      id: toolCallId,
      ask: async (options = OPTIONS) => {
        await this.state({ state: 'requires_action' })
        const request: acp.RequestPermissionRequest = { sessionId: this.id, toolCall, options }
        const { outcome } = await this.client.request('session/request_permission', request)
        await this.state({ state: 'running' })
        return outcome.outcome === 'selected' ? outcome.optionId : outcome.outcome
      },
      finish: (text, status = 'completed') => {
        const content = [{ type: 'content' as const, content: { type: 'text' as const, text } }]
        return this.update({ sessionUpdate: 'tool_call_update', toolCallId, status, content })
      },
    }
  }

  /** Starts a child, which runs until its `report`. */
  async child(title: string, task = title): Promise<ScriptedSession> {
    const child = new ScriptedSession(randomUUID(), this.client, this.process, this.history, this)
    this.#children.push(child)
    await this.update({
      sessionUpdate: 'subagent_update',
      sessionId: child.id,
      title,
      capabilities: { cancel: {} },
      state: { state: 'running' },
    })
    await this.#tell(child, task)
    return child
  }

  /** Ends a child's work. */
  async report(text: string): Promise<void> {
    await this.say(text)
    await this.#tell(this.parent!, text)
    await this.state({ state: 'idle', stopReason: 'end_turn' })
  }

  /** Only a child has a state. */
  async state(state: acp.StateUpdate): Promise<void> {
    await this.parent?.update({ sessionUpdate: 'subagent_update', sessionId: this.id, state })
  }

  #tell(recipient: ScriptedSession, text: string): Promise<void> {
    return recipient.update({
      sessionUpdate: 'session_message',
      messageId: randomUUID(),
      senderSessionId: this.id,
      recipientSessionId: recipient.id,
      content: [{ type: 'text', text }],
    })
  }
}
