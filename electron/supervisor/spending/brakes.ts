import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { Lifecycle } from '../agents/lifecycle'
import type { Run, Runs } from '../agents/runs'
import { StorageError } from '../store/safeguards'
import type { Store } from '../store/store'
import type { Budgets } from './budgets'
import type { Ledger } from './ledger'

/** A cost often comes as its turn ends, and then there is nothing left to interrupt. */
const GRACE_MS = 1500

interface Dependencies {
  store: Store
  runs: Runs
  lifecycle: Lifecycle
  budgets: Budgets
  ledger: Ledger
}

/**
 * Applies budgets and Pause all to outside agents. Treeline cannot hold their requests as it does its own, so it
 * interrupts those that are at work, and holds what would set them going again.
 */
export class Brakes {
  readonly #deps: Dependencies
  #timer: NodeJS.Timeout | undefined

  constructor(deps: Dependencies) {
    this.#deps = deps
    deps.budgets.on('change', () => this.#apply())
    deps.ledger.on('change', () => this.review())
  }

  /** Looks soon at whether any agent has to be interrupted. */
  review(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      this.#apply()
    }, GRACE_MS).unref()
  }

  holds(id: SessionId): boolean {
    return this.#isOutside(id) && this.#deps.budgets.reasonToHold(id) !== undefined
  }

  /** Resolves once the run may spend. */
  async released(run: Run): Promise<void> {
    if (!this.#isOutside(run.agent.sessionId)) return
    for (let hold; (hold = this.#deps.budgets.holdOnRequest(run));) await hold
  }

  stop(): void {
    clearTimeout(this.#timer)
  }

  #apply(): void {
    const { runs, budgets, lifecycle } = this.#deps
    for (const [id, own] of Map.groupBy(runs.all(), ({ agent }) => agent.sessionId)) {
      const reason = this.#isOutside(id) && budgets.reasonToHold(id)
      if (!reason || !own.some((run) => this.#isAtWork(run))) continue
      try {
        lifecycle.suspend(id, coded(`held.${reason}`))
      } catch (error) {
        if (!(error instanceof StorageError)) throw error
        this.review()
      }
    }
  }

  /** One that waits for the user or for a subagent spends nothing, so its prompts can stay in the inbox. */
  #isAtWork({ agent, hold }: Run): boolean {
    const { transcripts, items } = this.#deps.store
    const isWaiting = transcripts
      .openCalls(agent.id)
      .some(
        ({ childId, itemId }) => childId !== null || (itemId !== null && items.get(itemId).status === 'open'),
      )
    return !hold && !isWaiting
  }

  #isOutside(id: SessionId): boolean {
    return !this.#deps.store.sessions.get(id).capabilities.modelRequests
  }
}
