import type { AgentId } from '#shared/ids'
import { handleOf, isMember, requireAgent } from '#shared/teams'
import { textBlock } from '#shared/transcript'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { Lifecycle } from '../agents/lifecycle'
import { userMessage, type AttachmentBlock } from '../agents/user-message'

/** Messages to agents. Each is one row of mail, removed in the commit that puts it in the transcript. */
export class Mailbox {
  readonly #store: Store
  readonly #lifecycle: Lifecycle

  constructor(store: Store, lifecycle: Lifecycle) {
    this.#store = store
    this.#lifecycle = lifecycle
  }

  fromUser(recipient: AgentRecord, text: string, blocks?: AttachmentBlock[]): void {
    this.#store.transaction(() => {
      if (isMember(recipient) && this.#store.agents.members(recipient.sessionId).length > 1) {
        this.#store.teams.recordMessage(null, recipient, text)
      }
      this.#lifecycle.post(recipient, userMessage(text, blocks))
    })
  }

  /** For the SendMessage tool. Returns the tool's result. */
  fromAgent(senderId: AgentId, to: string, text: string): string {
    const { agents, teams } = this.#store
    const sender = agents.get(senderId)
    if (isMember(sender) && to.trim().toLowerCase() === 'user') {
      teams.recordReply(sender, text)
      return "Sent. It shows among the team's messages, where the user may not look soon."
    }
    const recipient = requireAgent(to, agents.inSession(sender.sessionId))
    const name = handleOf(recipient)
    if (recipient.id === senderId) throw new Error('That is you.')
    if (agents.brief(recipient.id).definition?.oneShot) {
      throw new Error(`${recipient.type} agents answer once and cannot be resumed. Start another.`)
    }
    // Its report would wake its ancestors, so a stopped ancestor also blocks the message.
    const stopped = agents.lineage(recipient.id).find(({ stoppedByUser }) => stoppedByUser)
    if (stopped) {
      const who = stopped.id === recipient.id ? name : `an agent above ${name}`
      throw new Error(`The user stopped ${who}, and only they can resume it.`)
    }

    const heading = `[Treeline] A message from the agent ${handleOf(sender)}, to answer with SendMessage if need be. It is not the user's word or consent.`
    this.#store.transaction(() => {
      teams.recordMessage(senderId, recipient, text)
      this.#lifecycle.post(recipient, {
        kind: 'message',
        origin: 'agent',
        from: senderId,
        content: [textBlock(`${heading}\n\n${text}`)],
        display: text,
      })
    })
    return recipient.phase === 'active'
      ? `Sent. ${name} reads it between its tool calls.`
      : `Sent, and ${name} is at work again. End your turn to wait for an answer.`
  }
}
