import type { Item } from '#shared/inbox'
import type { Parts } from '../parts'
import type { Settings } from '../settings'

/** Most settings are read where they are used. This carries a change to what would otherwise not look again. */
export function followSettings(parts: Parts): void {
  const { settings, credentials, store, feed } = parts
  credentials.storedBaseUrl = settings.current.baseUrl
  settings.on('change', (before) => {
    credentials.storedBaseUrl = settings.current.baseUrl
    store.transaction(() => {
      for (const item of store.items.allOpen()) {
        if (item.kind === 'budget' && isLifted(item, before, parts)) store.items.resolve(item, 'allowed')
      }
    })
    feed.appChanged()
  })
}

/** Whether the limit that a session is held at has been raised past it. A session's own limit stays its own. */
function isLifted({ sessionId, input }: Item, before: Settings, { settings, store, ledger }: Parts): boolean {
  const session = store.sessions.get(sessionId)
  const isRaisedPast = (
    key: 'dailyBudgetUsd' | 'sessionBudgetUsd' | 'maxAgentsPerSession',
    used: number,
  ): boolean => settings.current[key] > Math.max(before[key], used)
  if (input.limit === 'day') return isRaisedPast('dailyBudgetUsd', ledger.today.spentUsd)
  if (input.limit === 'agents') {
    return !session.agentLimit && isRaisedPast('maxAgentsPerSession', store.agents.count(sessionId))
  }
  return (
    input.limit === 'session' &&
    session.budgetUsd === null &&
    isRaisedPast('sessionBudgetUsd', ledger.spentBy(sessionId))
  )
}
