import { usageReport } from '../../insights/usage'
import type { Budgets } from '../../spending/budgets'
import type { Store } from '../../store/store'
import type { Handlers } from '../router'

interface Dependencies {
  store: Store
  budgets: Budgets
}

export function usageHandlers({ store, budgets }: Dependencies): Handlers<'usage' | 'spending'> {
  return {
    'usage.report': (params) => ({ ...usageReport(store, params), spending: budgets.spending }),
    'usage.since': ({ at }) => store.insights.costSince(at),
    'spending.pause': ({ paused }, { commit }) =>
      commit(() => {
        budgets.setPaused(paused)
        return budgets.spending
      }),
  }
}
