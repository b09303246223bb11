import type { AgentId } from '#shared/ids'
import { costOf, describeModel, type ModelTable } from '#shared/models'
import { addUsage, NO_USAGE, type Tokens, type Usage } from '#shared/usage'
import { largest, less, isNothing } from '../tokens'
import type { Charge } from './batch'

interface Account {
  agentId: AgentId
  tokens: Tokens
}

export interface Request {
  messageId: string
  model: string
  tokens: Tokens
  at: number
}

/**
 * Counts each of a session's API messages once. A message is split over several lines that repeat its usage,
 * the early ones in part, so a line is charged only what it adds to the largest count so far.
 */
export class Ledger {
  readonly #models: ModelTable
  readonly #accounts = new Map<string, Account>()
  readonly #due = new Map<string, Charge>()

  constructor(models: ModelTable) {
    this.#models = models
  }

  /** The agent in whose file the message first appeared. */
  ownerOf(messageId: string): AgentId | undefined {
    return this.#accounts.get(messageId)?.agentId
  }

  price(tokens: Tokens, model: string): Usage {
    return { ...tokens, costUsd: isNothing(tokens) ? 0 : costOf(tokens, describeModel(model, this.#models)) }
  }

  /** Gives what the line adds. That falls due only if the line is new to the archive. */
  count(agentId: AgentId, { messageId, model, tokens, at }: Request, isNew: boolean): Usage {
    const account = this.#accounts.get(messageId) ?? { agentId, tokens: NO_USAGE }
    this.#accounts.set(messageId, account)
    const before = this.price(account.tokens, model)
    account.tokens = largest(account.tokens, tokens)
    const { costUsd } = this.price(account.tokens, model)
    const added = { ...less(account.tokens, before), costUsd: costUsd && costUsd - (before.costUsd ?? 0) }
    if (isNothing(added)) return NO_USAGE
    if (isNew) {
      const due = this.#due.get(messageId)
      const usage = addUsage(due ?? NO_USAGE, added)
      this.#due.set(messageId, {
        ...usage,
        agentId: account.agentId,
        model,
        startedAt: due?.startedAt ?? at,
        endedAt: at,
      })
    }
    return added
  }

  takeDue(): Charge[] {
    const due = [...this.#due.values()]
    this.#due.clear()
    return due
  }
}
