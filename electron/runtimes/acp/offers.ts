import type { EntryBody } from '#shared/transcript'
import type { Mail } from '../host'

export interface Offered {
  mail: Mail
  entries: EntryBody[]
  /** False until the agent has answered that its turn takes it. */
  isAccepted: boolean
  /** The agent's own id for it, once that has reported it as queued. */
  queuedId?: string
}

/**
 * The messages that an open turn has been offered, until they are stored as read. Claude Code keeps them in a queue
 * of its own until its next step, and drops them if it is interrupted or ends before that.
 */
export class Offers {
  #offered: Offered[] = []
  #awaitsPrompt = false

  /** A prompt goes through the agent's queue too, and may be reported only after a message has been offered. */
  prompted(): void {
    this.#awaitsPrompt = true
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
