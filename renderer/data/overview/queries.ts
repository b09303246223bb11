import type { AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { capabilitiesOf, closingQuestion, hasEnded, taskOf, type Agent, type Session } from '#shared/sessions'
import type { ShownState } from '../../ui/labels'
import type { IndexedOverview } from './overview'

/** Leaves out the archived session that is open in the archive. */
export function liveSessions({ sessions }: IndexedOverview): Session[] {
  return [...sessions.values()].filter(({ archived }) => !archived)
}

export function hasLiveSessions({ totals }: IndexedOverview): boolean {
  return Object.values(totals).some((total) => total > 0)
}

/** How many sessions are not loaded, with a group of tries as one. All of them have finished. */
export function unloadedCount(overview: IndexedOverview): number {
  const { since, totals, app } = overview
  const machines =
    since > 0
      ? Object.keys(totals)
      : app.machines.flatMap(({ name, state, why }) => (state === 'connected' && !why ? [] : name))
  if (machines.length === 0) return 0
  const loaded = liveSessions(overview).filter(({ machine }) => machines.includes(machine ?? ''))
  return Math.max(
    0,
    machines.reduce((sum, name) => sum + (totals[name] ?? 0), 0) - new Set(loaded.map(taskOf)).size,
  )
}

/** Newest first. These are project folders, since a new session should not start in another's worktree. */
export function recentProjects({ sessions }: IndexedOverview, machine: string | null): string[] {
  const there = [...sessions.values()].filter((each) => each.machine === machine)
  return [
    ...new Set(
      there
        .sort((a, b) => a.createdAt - b.createdAt)
        .reverse()
        .map(({ project }) => project),
    ),
  ]
}

export function connectedMachines({ app }: IndexedOverview): string[] {
  return app.machines.flatMap(({ name, state }) => (state === 'connected' ? name : []))
}

export function isStoppable({ running, state, capabilities }: Session): boolean {
  return running && state !== 'offline' && capabilities.stop
}

export function sessionOf({ agents, sessions }: IndexedOverview, id: AgentId | null): Session | undefined {
  const agent = id && agents.get(id)
  return agent ? sessions.get(agent.sessionId) : undefined
}

export function machineOf(overview: IndexedOverview, id: AgentId): string | null {
  return sessionOf(overview, id)?.machine ?? null
}

export function isLive(overview: IndexedOverview, id: AgentId | null): boolean {
  return sessionOf(overview, id)?.archived === false
}

/** From the lead down to the agent itself. */
export function lineage(overview: IndexedOverview, id: AgentId | null): Agent[] {
  const agent = id && overview.agents.get(id)
  return agent ? [...lineage(overview, agent.parentId), agent] : []
}

/** The agent and all below it, parents first. */
export function subtree(overview: IndexedOverview, id: AgentId): Agent[] {
  const agent = overview.agents.get(id)
  const below = (overview.children.get(id) ?? []).flatMap((childId) => subtree(overview, childId))
  return agent ? [agent, ...below] : []
}

/** Siblings often share the default type, or have none, so such an agent is labelled with its task. */
export function labelOf({ name, type, description }: Agent): string {
  return name ?? (['general-purpose', 'subagent'].includes(type) && description ? description : type)
}

/** A lead is named after its session. */
export function nameOf(overview: IndexedOverview, agent: Agent): string {
  return (agent.parentId ? undefined : overview.sessions.get(agent.sessionId)?.title) ?? labelOf(agent)
}

/** The folder that the agent's paths are relative to. */
export function folderOf(overview: IndexedOverview, id: AgentId): string | undefined {
  const agents = lineage(overview, id)
  const session = agents[0] && overview.sessions.get(agents[0].sessionId)
  return agents.findLast((agent) => agent.worktree)?.worktree ?? session?.cwd
}

/** The open items that match. Denials come last, since no agent waits for them. */
export function pressingItems(overview: IndexedOverview, matches: (item: Item) => boolean): Item[] {
  const rank = (item: Item): number => Number(item.kind === 'denial')
  return [...overview.items.values()].filter(matches).sort((a, b) => rank(a) - rank(b))
}

export function latestRetryOf(overview: IndexedOverview, id: AgentId): Agent | undefined {
  const parentId = overview.agents.get(id)?.parentId
  const siblings = parentId ? overview.children.get(parentId) : undefined
  return siblings?.map((each) => overview.agents.get(each)).findLast((agent) => agent?.retryOf === id)
}

export function shownStateOf(overview: IndexedOverview, { id, kind, state }: Agent): ShownState {
  if (state === 'completed' && kind === 'teammate') return 'idle'
  return (state === 'completed' || state === 'stopped') && latestRetryOf(overview, id) ? 'retried' : state
}

export function shownSessionState({ state, merged, result }: Session): ShownState {
  if (state !== 'completed') return state
  if (merged) return 'merged'
  return closingQuestion(result ?? '') ? 'asked' : state
}

/** Whether the agent or one below it is running, or has left a command running. */
export function isSubtreeBusy(overview: IndexedOverview, id: AgentId): boolean {
  return subtree(overview, id).some(
    ({ state, backgroundCommands }) => !hasEnded(state) || backgroundCommands > 0,
  )
}

/** The agent itself, or its lead if it takes no messages. */
export function recipientFor(overview: IndexedOverview, id: AgentId): AgentId {
  const [agent, session] = [overview.agents.get(id), sessionOf(overview, id)]
  return agent && session && !capabilitiesOf(agent, session.capabilities).message ? session.leadId : id
}
