import type { EntryBody } from '#shared/transcript'
import type { Mail } from '../host'

export interface Offered {
  mail: Mail
  entries: EntryBody[]
  /** False until the agent has answered that its turn takes it. */
  isAccepted: boolean
}

/**
 * The messages that an open turn has been offered, until they are stored as read. Claude Code keeps them in a queue
 * of its own until its next step, and drops them if it is interrupted or ends before that.
 */
export class Offers {
  #offered: Offered[] = []
  readonly #inAgentsQueue = new Set<string>()
  #isReporting = false

  /** An agent that does not say when it reads a message has read it as soon as it accepts it. */
  get areReported(): boolean {
    return this.#isReporting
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

  /** Returns those that are now read. The agent's ids are its own, so that is all of them once its queue is empty. */
  report(id: string, state: string | undefined): Offered[] {
    this.#isReporting = true
    if (state === 'queued') this.#inAgentsQueue.add(id)
    else this.#inAgentsQueue.delete(id)
    return state === 'started' && this.#inAgentsQueue.size === 0 ? this.take() : []
  }
}
