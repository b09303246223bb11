import type { Capability } from '#shared/capabilities'
import { conflict, invalid, TreelineError } from '#shared/errors'
import { shortId, type AgentId, type ItemId, type SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { coded, firstFew, joined, type Coded } from '#shared/language/coded'
import { runtimeTitle } from '#shared/runtimes'
import { capabilitiesOf } from '#shared/sessions'
import { oneLine } from '#shared/text'
import { sessionIdOf } from '../archive/import/protocol'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'

/** The agent with this id or unique prefix. A session's id, or its whole id in Claude Code, stands for its lead. */
export function findAgent(store: Store, prefix: string): AgentRecord {
  const id = only(agentIds(store, prefix), prefix, coded('lookup.agent'), () => {
    const [itemId] = itemIds(store, prefix)
    return itemId && coded('lookup.isItem', { agent: shortId(store.items.get(itemId).agentId) })
  })
  return store.agents.get(id)
}

export function findItem(store: Store, prefix: string): Item {
  const id = only(itemIds(store, prefix), prefix, coded('lookup.item'), () => {
    const [agentId] = agentIds(store, prefix)
    const open = (agentId ? store.agents.subtree(agentId) : [])
      .flatMap((agent) => store.items.ofAgent(agent.id))
      .filter(({ status }) => status === 'open')
    if (open.length === 0) return undefined
    return coded('lookup.isAgent', { items: firstFew(open.map((item) => shortId(item.id))) })
  })
  return store.items.get(id)
}

/** Whether any session, agent or item here goes by this id or prefix. */
export function isKnown(store: Store, prefix: string): boolean {
  return agentIds(store, prefix).length > 0 || itemIds(store, prefix).length > 0
}

function agentIds(store: Store, prefix: string): AgentId[] {
  const wanted = prefix.toLowerCase()
  const leadOf = (id: string): AgentId => store.sessions.get(id as SessionId).leadId
  const ids = new Set([
    ...store.idsStartingWith('sessions', wanted).map(leadOf),
    ...(store.idsStartingWith('agents', wanted) as AgentId[]),
  ])
  return ids.size > 0 ? [...ids] : store.idsStartingWith('sessions', sessionIdOf(wanted)).map(leadOf)
}

function itemIds(store: Store, prefix: string): ItemId[] {
  return store.idsStartingWith('items', prefix.toLowerCase()) as ItemId[]
}

/** `hint` says what else the prefix stands for, since the inbox shows both kinds of id side by side. */
function only<Id>(ids: Id[], prefix: string, noun: Coded, hint: () => Coded | undefined): Id {
  const [id, another] = ids
  const shown = oneLine(prefix, 60)
  if (id === undefined) {
    const unknown = coded('lookup.unknown', { noun, id: shown })
    throw new TreelineError('not-found', joined([unknown, hint() ?? []].flat()))
  }
  if (another !== undefined) throw invalid('lookup.ambiguous', { noun, id: shown })
  return id
}

/** Refuses a command that the session's runtime cannot carry out. */
export function requireCapability(store: Store, id: SessionId, capability: Capability): void {
  const { runtime, capabilities } = store.sessions.get(id)
  if (capabilities[capability]) return
  throw capabilities.message ? conflict('runtime.unable', { runtime }) : conflict('runtime.read-only')
}

/** The agent that a command is aimed at, if its runtime has the capability that the command needs. */
export function findAgentThatCan(capability: Capability, store: Store, prefix: string): AgentRecord {
  const agent = findAgent(store, prefix)
  requireCapability(store, agent.sessionId, capability)
  const { capabilities, runtime } = store.sessions.get(agent.sessionId)
  if (!capabilitiesOf(agent, capabilities)[capability])
    throw conflict('runtime.leadOnly', { runtime: runtimeTitle(runtime), session: shortId(agent.sessionId) })
  return agent
}
