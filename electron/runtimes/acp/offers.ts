import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import type { EntryBody } from '#shared/transcript'
import type { Mail } from '../host'
import { SPEECH } from './turns'

export interface Offered {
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
 * The messages that an open turn has been offered, until they are stored as read. An agent keeps them in a queue
 * of its own until its next step, and drops them if it is interrupted or ends before that.
 */
export class Offers {
  readonly #areReported: boolean
  #offered: Offered[] = []
  #awaitsPrompt = false
  #isMidStep = false

  /** Unless the agent reports its queue, what it has read is inferred from its steps. */
  constructor(areReported: boolean) {
    this.#areReported = areReported
  }

  /** Between two steps, there is no telling whether the next would read a message or the one after it. */
  get canFollow(): boolean {
    return this.#areReported || this.#isMidStep
  }

  /** A prompt goes through the agent's queue too, and may be reported only after a message has been offered. */
  prompted(): void {
    this.#awaitsPrompt = true
    this.#isMidStep = false
  }

  add(offered: Offered): void {
    this.#offered.push(offered)
  }

  /** Removes and returns those that `test` picks, oldest first. */
  take(test: (offered: Offered) => boolean = () => true): Offered[] {
    const taken = this.#offered.filter(test)
    this.#offered = this.#offered.filter((each) => !taken.includes(each))
    return taken
  }

  /** Those that went with a turn that a refusal has ended. Codex drops its queue then, and Claude Code goes on to it. */
  takeDropped(): Offered[] {
    return this.#areReported ? [] : this.take(({ isAccepted }) => isAccepted)
  }

  /** Returns those that an update of the lead's shows to have been read. Usage comes after each step. */
  infer({ sessionUpdate }: SessionUpdate): Offered[] {
    if (this.#areReported) return []
    if (sessionUpdate === 'usage_update') {
      this.#isMidStep = false
      for (const each of this.#offered) each.isDue = each.isAccepted
    }
    if (!SPEECH.includes(sessionUpdate)) return []
    this.#isMidStep = true
    return this.take(({ isDue }) => isDue === true)
  }

  /** Returns the one that is now read, if any. The agent's ids are its own, so they are matched by their order. */
  report(id: string, state: string | undefined): Offered[] {
    if (state === 'queued') {
      const next = this.#offered.find(({ queuedId }) => queuedId === undefined)
      if (next && !this.#awaitsPrompt) next.queuedId = id
      this.#awaitsPrompt = false
    }
    return state === 'started' ? this.take(({ queuedId }) => queuedId === id) : []
  }
}
