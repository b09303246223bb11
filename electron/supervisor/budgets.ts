import type { SessionId } from '#shared/ids'
import { costOf, type ModelTable } from '#shared/models'
import { formatCost, type Usage } from '#shared/usage'
import type { Store } from '../store/store'
import type { Run } from './agents/runs'
import type { SettingsFile } from './settings'
import type { Watch } from './watch'

/** An unknown price counts at the dearest known rate, so that it is no way round a budget. */
function chargeOf(usage: Usage, models: ModelTable): number {
  return usage.costUsd ?? Math.max(...Object.values(models).map((model) => costOf(usage, model) ?? 0))
}

/** Holds a session's requests once its whole tree has spent its budget, and asks the user. */
export class Budgets {
  readonly #store: Store
  readonly #watch: Watch
  readonly #settings: SettingsFile

  constructor(store: Store, watch: Watch, settings: SettingsFile) {
    this.#store = store
    this.#watch = watch
    this.#settings = settings
  }

  isSpent(id: SessionId): boolean {
    const { budgetUsd } = this.#store.sessions.get(id)
    return budgetUsd !== null && this.#spent(id) >= budgetUsd
  }

  /** Resolves once the session may spend again. All its agents wait on one inbox item. */
  async awaitExtension({ agent, signal }: Run): Promise<void> {
    const { items, sessions } = this.#store
    const { leadId, budgetUsd, options } = sessions.get(agent.sessionId)
    const lead = { id: leadId, sessionId: agent.sessionId }
    const { id } =
      items.openInSession(agent.sessionId).find((item) => item.kind === 'budget') ??
      items.open(lead, {
        kind: 'budget',
        callId: '',
        tool: '',
        input: {},
        reason: `The session has spent ${formatCost(this.#spent(agent.sessionId))} of its ${formatCost(budgetUsd)} budget. Allowing lets it spend ${formatCost(options.maxBudgetUsd ?? 0)} more.`,
      })
    await this.#watch.until(lead, signal, () => (items.get(id).status === 'open' ? undefined : true))
  }

  extend(id: SessionId): void {
    const { options } = this.#store.sessions.get(id)
    this.#store.sessions.update(id, { budgetUsd: this.#spent(id) + (options.maxBudgetUsd ?? 0) })
  }

  #spent(id: SessionId): number {
    const { models } = this.#settings.current
    return this.#store.agents.requests(id).reduce((sum, request) => sum + chargeOf(request, models), 0)
  }
}
