import type { ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { retry } from '../../../data/actions'
import { lineage } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'

/** Tries every item. One that was settled meanwhile, as by the answer to another, is no failure. */
async function settleEach(items: readonly Item[], settle: (item: Item) => Promise<unknown>): Promise<void> {
  const failures = new Map<ItemId, unknown>()
  await Promise.all(
    items.map((item) => settle(item).catch((failure: unknown) => failures.set(item.id, failure))),
  )
  if (failures.size === 0) return
  const stuck = (await supervisor.call('inbox.list', {})).find(({ id }) => failures.has(id))
  if (stuck) throw failures.get(stuck.id)
}

/** An agent gets the note once, however many of its items there are. */
export function allowEach(
  items: readonly Item[],
  how: 'once' | 'session' | 'sandboxed' = 'once',
  note?: string,
): Promise<void> {
  const answer = how === 'sandboxed' ? { sandboxed: true } : { scope: how }
  const isFirst = (item: Item): boolean => items.find(({ agentId }) => agentId === item.agentId) === item
  return settleEach(items, (item) =>
    supervisor.call('inbox.allow', { id: item.id, ...answer, note: isFirst(item) ? note : undefined }),
  )
}

export function allowEachWithLoginShell(items: readonly Item[]): Promise<void> {
  return settleEach(items, ({ id }) => supervisor.call('inbox.allowWithEnvironment', { id }))
}

export function denyEach(items: readonly Item[], note?: string): Promise<void> {
  return settleEach(items, ({ id }) => supervisor.call('inbox.deny', { id, note }))
}

/**
 * Once for each agent, and not for one whose work the retry of an agent above it does again. The user stays
 * put, since the new agents' prompts come to the inbox.
 */
export function retryEach(items: readonly Item[]): Promise<void> {
  const overview = useOverview.getState()
  const denied = new Set(items.map(({ agentId }) => agentId))
  const isTopmost = ({ agentId }: Item): boolean =>
    !lineage(overview, agentId).some(({ id }) => id !== agentId && denied.has(id))
  const perAgent = new Map(items.filter(isTopmost).map((item) => [item.agentId, item]))
  return settleEach([...perAgent.values()], ({ agentId }) => retry(agentId))
}
