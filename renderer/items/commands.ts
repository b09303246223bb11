import type { AgentId, ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { supervisor } from '../connection/supervisor'
import { openAgent } from '../navigation/store'
import { lineage } from '../overview/queries'
import { untilKnown, useOverview } from '../overview/store'

/** Goes to the new agent, where its prompt will appear. */
export async function retryInForeground(id: AgentId): Promise<void> {
  const retry = await supervisor.call('agents.retry', { id })
  await untilKnown(retry.id)
  openAgent(retry.id)
}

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

export function allowEach(items: readonly Item[], scope: 'once' | 'session' = 'once'): Promise<void> {
  return settleEach(items, ({ id }) => supervisor.call('inbox.allow', { id, scope }))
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
  return settleEach([...perAgent.values()], ({ agentId }) => supervisor.call('agents.retry', { id: agentId }))
}
