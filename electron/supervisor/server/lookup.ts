import type { Capability } from '#shared/capabilities'
import { conflict, TreelineError } from '#shared/errors'
import { shortId, type AgentId, type ItemId, type SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { listed, oneLine } from '#shared/text'
import { sessionIdOf } from '../archive/import/batch'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'

/** The agent with this id or unique prefix. A session's id, or its whole id in Claude Code, stands for its lead. */
export function findAgent(store: Store, prefix: string): AgentRecord {
  const id = only(agentIds(store, prefix), prefix, 'session or agent', () => {
    const [itemId] = itemIds(store, prefix)
    return itemId && `It is an inbox item, from the agent ${shortId(store.items.get(itemId).agentId)}.`
  })
  return store.agents.get(id)
}

export function findItem(store: Store, prefix: string): Item {
  const id = only(itemIds(store, prefix), prefix, 'inbox item', () => {
    const [agentId] = agentIds(store, prefix)
    const open = (agentId ? store.agents.subtree(agentId) : [])
      .flatMap((agent) => store.items.ofAgent(agent.id))
      .filter(({ status }) => status === 'open')
    if (open.length === 0) return undefined
    return `It is a session or an agent, which waits on ${listed(open.map((item) => shortId(item.id)))}.`
  })
  return store.items.get(id)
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
function only<Id>(ids: Id[], prefix: string, noun: string, hint: () => string | undefined): Id {
  const [id, another] = ids
  const shown = oneLine(prefix, 60)
  if (id === undefined)
    throw new TreelineError('not-found', `No ${noun} has the id "${shown}". ${hint() ?? ''}`.trim())
  if (another !== undefined) {
    throw new TreelineError(
      'invalid',
      `More than one ${noun} has an id that starts with "${shown}". Give more of it.`,
    )
  }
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
  return agent
}
