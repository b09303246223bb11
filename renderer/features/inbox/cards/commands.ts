import { TreelineError } from '#shared/errors'
import type { AgentId, ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Agent } from '#shared/sessions'
import { supervisor } from '../../../data/supervisor'
import { openAgent } from '../../../data/navigation'
import { lineage, sessionOf } from '../../../data/overview/queries'
import { untilKnown, useOverview } from '../../../data/overview/store'
import { openSessionDialog } from '../../sessions/actions/store'

/** Gives the new agent. If an imported one's folder is refused, it asks for another instead. */
async function retry(id: AgentId, cwd?: string): Promise<Agent | undefined> {
  try {
    return await supervisor.call('agents.retry', { id, cwd })
  } catch (error) {
    const session = sessionOf(useOverview.getState(), id)
    const isRefused = error instanceof TreelineError && error.code === 'invalid'
    if (!isRefused || !session?.imported || cwd !== undefined) throw error
    openSessionDialog({ name: 'retry', agentId: id, folder: session.project })
    return undefined
  }
}

/** Goes to the new agent, where its prompt will appear. */
export async function retryInForeground(id: AgentId, cwd?: string): Promise<void> {
  const started = await retry(id, cwd)
  if (!started) return
  await untilKnown(started.id)
  openAgent(started.id)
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

/** An agent gets the note once, however many of its items there are. */
export function allowEach(
  items: readonly Item[],
  scope: 'once' | 'session' = 'once',
  note?: string,
): Promise<void> {
  const isFirst = (item: Item): boolean => items.find(({ agentId }) => agentId === item.agentId) === item
  return settleEach(items, (item) =>
    supervisor.call('inbox.allow', { id: item.id, scope, note: isFirst(item) ? note : undefined }),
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
