import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { Lifecycle } from '../agents/lifecycle'
import type { Run, Runs } from '../agents/runs'
import { StorageError } from '../store/safeguards'
import type { Store } from '../store/store'
import type { Budgets } from './budgets'
import type { Ledger } from './ledger'

/** A cost often comes as its turn ends, and then there is nothing left to interrupt. */
const GRACE_MS = 1000

type Held = [SessionId, reason: 'paused' | 'budget']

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
  /** Those that the last look found at work past a limit. A look may come just after a cost, so it takes two. */
  #overdue = new Set<SessionId>()

  constructor(deps: Dependencies) {
    this.#deps = deps
    deps.budgets.on('change', () => this.#interrupt(this.#toInterrupt()))
    deps.ledger.on('change', () => this.review())
  }

  /** Looks soon at whether any agent has to be interrupted. */
  review(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      const found = this.#toInterrupt()
      this.#interrupt(found.filter(([id]) => this.#overdue.has(id)))
      this.#overdue = new Set(found.map(([id]) => id))
      if (found.length > 0) this.review()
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

  #toInterrupt(): Held[] {
    const { runs, budgets } = this.#deps
    return [...Map.groupBy(runs.all(), ({ agent }) => agent.sessionId)].flatMap(([id, own]): Held[] => {
      const reason = this.#isOutside(id) && budgets.reasonToHold(id)
      return reason && own.some((run) => this.#isAtWork(run)) ? [[id, reason]] : []
    })
  }

  #interrupt(held: Held[]): void {
    for (const [id, reason] of held) {
      try {
        this.#deps.lifecycle.suspend(id, coded(`held.${reason}`))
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
