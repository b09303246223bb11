import { sideOf, warningOf, type Conflict, type Delivery } from '#shared/conflicts'
import type { AgentId } from '#shared/ids'
import { joined, type Coded } from '#shared/language/coded'
import { isOutcome } from '#shared/merging'
import { capabilitiesOf } from '#shared/sessions'
import { systemMessage } from '#shared/transcript'
import type { Lifecycle } from '../../agents/lifecycle'
import type { AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'

/** Sends one message to each agent on either side of these agents' conflicts, but for those that were told. */
export function tellAgents(store: Store, lifecycle: Lifecycle, agents: AgentRecord[]): Delivery[] {
  const warnings = new Map<AgentId, Coded[]>()
  const deliveries = new Map<AgentId, Delivery>()
  for (const agent of agents) {
    for (const conflict of store.conflicts.of(agent.id).filter(({ told }) => !told)) {
      const sides = [{ agent, conflict }, ...otherSide(store, agent, conflict)]
      const told = sides.map((side) => ({ agentId: side.agent.id, to: recipientFor(store, side.agent) }))
      for (const delivery of told) deliveries.set(delivery.agentId, delivery)
      for (const side of sides) {
        const to = deliveries.get(side.agent.id)?.to
        const { other } = side.conflict
        const name = other ? nameOf(store, store.agents.get(other.agentId)) : ''
        const warning = warningOf(side.conflict, side.agent.worktree?.path ?? side.agent.cwd, name)
        if (to) warnings.set(to, [...(warnings.get(to) ?? []), warning])
        const marked = store.conflicts
          .of(side.agent.id)
          .map((each) => (sideOf(each) === sideOf(side.conflict) ? { ...each, told } : each))
        store.conflicts.set(side.agent, marked)
      }
    }
  }
  for (const [id, parts] of warnings)
    lifecycle.post(store.agents.get(id), systemMessage(joined(parts, '\n\n')))
  return [...deliveries.values()]
}

function otherSide(
  store: Store,
  { worktree }: AgentRecord,
  { other }: Conflict,
): { agent: AgentRecord; conflict: Conflict }[] {
  // Waking an agent whose work is on its way to the target would stop that merge.
  const merge = other && store.merges.of(other.agentId)
  if (merge && !isOutcome(merge.state)) return []
  const conflict = other && store.conflicts.of(other.agentId).find((each) => sideOf(each) === worktree?.path)
  return conflict && !conflict.told ? [{ agent: store.agents.get(other.agentId), conflict }] : []
}

/** The agent, or the nearest one above it that takes messages. A session in a terminal has none. */
function recipientFor(store: Store, { id, sessionId }: AgentRecord): AgentId | null {
  const { capabilities } = store.sessions.get(sessionId)
  const takesMessages = (agent: AgentRecord): boolean =>
    capabilitiesOf(agent, capabilities).message &&
    !(agent.parentId && store.agents.brief(agent.id).definition?.oneShot)
  return store.agents.lineage(id).find(takesMessages)?.id ?? null
}

function nameOf(store: Store, { parentId, sessionId, name, description }: AgentRecord): string {
  return parentId ? (name ?? description) : store.sessions.get(sessionId).title
}
