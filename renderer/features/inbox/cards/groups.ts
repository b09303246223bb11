import { callKey, isPermissionItem, type Item, type PermissionItem } from '#shared/inbox'
import { pathOn } from '#shared/machines'
import { isFromTerminal } from '#shared/terminals'
import type { IndexedOverview } from '../../../data/overview/overview'

/** One item, or several that one answer fits. Oldest first. */
export type Items = readonly [Item, ...Item[]]

type Source = Pick<IndexedOverview, 'items' | 'sessions'>

function effectOf(item: PermissionItem): string {
  return JSON.stringify([callKey(item), item.diff])
}

/** One item for each different call among them. */
export function distinctCalls(items: Items): PermissionItem[] {
  return [...new Map(items.filter(isPermissionItem).map((item) => [effectOf(item), item])).values()]
}

/** Budgets, pauses and repositories are each machine's own. */
function groupKey(item: Item, overview: Source): string {
  return pathOn(item.machine, likenessOf(item, overview))
}

/** Equal for items of one repository that are the same call, or commands that one rule would allow. */
function likenessOf(item: Item, { sessions }: Source): string {
  if (item.type === 'limit' && item.input.limit === 'day') return 'daily budget'
  if (item.type === 'pause') return `pause ${item.input.cause}`
  if (item.type === 'environment') return `lacks ${item.input.names.join()}`
  if (!isPermissionItem(item) || isFromTerminal(item)) return `only ${item.id}`
  const { type, cause, tool, grants, sandbox } = item
  const session = sessions.get(item.sessionId)
  const call = tool === 'Bash' && grants.length > 0 && cause !== 'sandbox' ? '' : effectOf(item)
  return JSON.stringify([
    type,
    cause,
    sandbox,
    session?.repository,
    session?.capabilities.replay,
    grants,
    call,
  ])
}

const grouped = new WeakMap<Source['items'], ReadonlyMap<string, Items>>()

/** The open items by key, in the order of each group's oldest. It is worked out once per set of items. */
export function groupsOf(overview: Source): ReadonlyMap<string, Items> {
  const known = grouped.get(overview.items)
  if (known) return known
  const groups = new Map<string, [Item, ...Item[]]>()
  for (const item of [...overview.items.values()].sort((a, b) => a.createdAt - b.createdAt)) {
    const key = groupKey(item, overview)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  grouped.set(overview.items, groups)
  return groups
}

/** Empty if the items are of several projects, as a pause's or the daily budget's can be. */
export function projectOf({ sessions }: Source, items: Items): string {
  const [project = '', ...others] = new Set(items.map(({ sessionId }) => sessions.get(sessionId)?.repository))
  return others.length > 0 ? '' : project
}

export function countAgents(items: readonly Item[]): number {
  return new Set(items.map(({ agentId }) => agentId)).size
}

/** How many other agents have an open item like this one. */
export function countOthers(overview: Source, item: Item): number {
  const group = groupsOf(overview).get(groupKey(item, overview)) ?? []
  return countAgents(group.filter(({ agentId }) => agentId !== item.agentId))
}
