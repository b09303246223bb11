import { periodOf } from '../../insights/usage'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function usageHandlers({ store, budgets, reports }: Modules): Handlers<'usage' | 'spending'> {
  return {
    'usage.report': async (params) => ({
      ...(await reports.usage(periodOf(params))),
      spending: budgets.spending,
    }),
    'usage.since': ({ at }) => store.insights.costSince(at),
    'spending.pause': ({ paused }, { commit }) =>
      commit(() => {
        budgets.setPaused(paused)
        return budgets.spending
      }),
  }
}
