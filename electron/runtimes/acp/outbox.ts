import type { ContentBlock, InitializeResponse, SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import { coded } from '#shared/language/coded'
import { parseCommand } from '#shared/slash-commands'
import { notice, textOf, type EntryBody, type MessageEntry } from '#shared/transcript'
import type { Host, Mail } from '../host'
import type { Connection } from './connection'
import { canSteer, reportsReading } from './extensions'
import type { Recorder } from './recorder'
import { SPEECH, type Turns } from './turns'

interface Dependencies {
  connection: Connection
  offered: InitializeResponse
  title: string
  lead: Recorder
  turns: Turns
  /** What the first prompt starts with. */
  history: string
}

interface Offered {
  mail: Mail
  entries: EntryBody[]
  /** False until the agent has answered that its turn takes it. */
  isAccepted: boolean
  /** The agent's own id for it, once that has reported it as queued. */
  queuedId?: string
  /** A step has ended since it was accepted, so the next one starts with it. */
  isDue?: boolean
}

/**
 * Sends the lead its messages, and stores each as read. One that is offered to an open turn waits in the agent's own
 * queue until its next step, and is dropped if the agent is interrupted or ends before that.
 */
export class Outbox {
  hasPrompted = false
  readonly #deps: Dependencies
  /** Unless the agent reports its queue, what it has read is inferred from its steps. */
  readonly #isQueueReported: boolean
  #offered: Offered[] = []
  /** A prompt goes through the agent's queue too, and may be reported only after a message has been offered. */
  #awaitsPrompt = false
  #isMidStep = false

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#isQueueReported = reportsReading(deps.offered)
  }

  /** Whether the open turn can be offered the message now. A command is no steering. */
  canOffer({ message }: Mail, hasSubagents: boolean): boolean {
    const { offered, turns } = this.#deps
    const isCommand = message.kind === 'message' && parseCommand(textOf(message.content)) !== undefined
    // Between two steps, there is no telling which would read it. But a lead may wait for its subagents without a word.
    const isTime = this.#isQueueReported || this.#isMidStep || hasSubagents
    return canSteer(offered) && turns.isSteerable && isTime && !isCommand
  }

  /**
   * Starts a turn, unless the message was withdrawn. It is stored as read before it is sent, so that no crash can
   * send it twice.
   */
  async prompt(host: Host, message: MessageEntry, mail?: Mail): Promise<boolean> {
    const { connection, lead, turns, history } = this.#deps
    const { prompt, entries } = this.#encode(message)
    if (!this.hasPrompted) await host.remember({ outsideId: lead.sessionId })
    const isRead = await connection.inOrder(() =>
      lead.write(async () => {
        await lead.flush(host)
        return mail ? host.deliver(mail, entries) : host.append(entries).then(() => true)
      }),
    )
    if (!isRead) return false
    this.#awaitsPrompt = true
    this.#isMidStep = false
    turns.prompt(history && !this.hasPrompted ? [{ type: 'text', text: history }, ...prompt] : prompt)
    this.hasPrompted = true
    lead.lastText = ''
    return true
  }

  /** Offers a message to the open turn. False if it is back in the queue, for the next. */
  async offer(host: Host, message: MessageEntry, mail: Mail): Promise<boolean> {
    const { connection, turns } = this.#deps
    const { prompt, entries } = this.#encode(message)
    if (!(await host.offer(mail))) return true
    const offer = { mail, entries, isAccepted: false }
    const isIt = (each: Offered): boolean => each === offer
    this.#offered.push(offer)
    offer.isAccepted = turns.isPrompted && (await turns.steer(prompt))
    if (!offer.isAccepted) {
      this.#take(isIt)
      await host.putBack(mail)
    } else if (!turns.isPrompted) {
      await connection.inOrder(() => this.#markRead(isIt))
    }
    return offer.isAccepted
  }

  /** Infers what has been read from an update of the lead's. True if a step has begun. Usage comes after each step. */
  async follow({ sessionUpdate }: SessionUpdate): Promise<boolean> {
    if (this.#isQueueReported) return false
    if (sessionUpdate === 'usage_update') {
      this.#isMidStep = false
      for (const each of this.#offered) each.isDue = each.isAccepted
    }
    if (!SPEECH.includes(sessionUpdate)) return false
    const hasBegun = !this.#isMidStep
    this.#isMidStep = true
    await this.#markRead(({ isDue }) => isDue === true)
    return hasBegun
  }

  /** The ids in the agent's queue are its own, so they are matched by their order. */
  async followQueue(id: string, state: string | undefined): Promise<void> {
    if (state === 'queued') {
      const next = this.#offered.find(({ queuedId }) => queuedId === undefined)
      if (next && !this.#awaitsPrompt) next.queuedId = id
      this.#awaitsPrompt = false
    }
    if (state === 'started') await this.#markRead(({ queuedId }) => queuedId === id)
  }

  /** A turn that ends by itself has read all that it accepted. */
  turnCompleted(): Promise<void> {
    return this.#markRead(({ isAccepted }) => isAccepted)
  }

  /** When a refusal ends a turn, Codex drops its queue, and Claude Code goes on to it. */
  async turnRefused(): Promise<void> {
    if (this.#isQueueReported) return
    for (const { mail } of this.#take(({ isAccepted }) => isAccepted))
      await this.#deps.lead.write(({ host }) => host.putBack(mail))
  }

  /** The supervisor settles those that a run leaves unread. */
  runEnded(): void {
    this.#offered = []
  }

  #take(test: (offered: Offered) => boolean): Offered[] {
    const taken = this.#offered.filter(test)
    this.#offered = this.#offered.filter((each) => !test(each))
    return taken
  }

  async #markRead(test: (offered: Offered) => boolean): Promise<void> {
    const { lead } = this.#deps
    for (const { mail, entries } of this.#take(test)) {
      await lead.write(async ({ host }) => {
        await lead.flush(host)
        await host.deliver(mail, entries)
      })
    }
  }

  /** A message as the agent is sent it, and as the transcript records that. */
  #encode(message: MessageEntry): { prompt: ContentBlock[]; entries: EntryBody[] } {
    const { offered, title: agent } = this.#deps
    const takesImages = offered.agentCapabilities?.promptCapabilities?.image
    const prompt = message.content.flatMap((block): ContentBlock[] => {
      if (block.type === 'text') return [block]
      return takesImages
        ? [{ type: 'image', mimeType: block.source.media_type, data: block.source.data }]
        : []
    })
    const isCut = prompt.length < message.content.length
    return {
      prompt,
      entries: isCut ? [message, notice('warning', coded('acp.noImages', { agent }))] : [message],
    }
  }
}
