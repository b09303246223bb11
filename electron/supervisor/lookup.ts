import { TreelineError } from '#shared/errors'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { oneLine } from '#shared/text'
import { sessionIdOf } from '../archive/import/batch'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'

/** The agent with this id or unique prefix. A session's id, or its whole id in Claude Code, stands for its lead. */
export function findAgent(store: Store, prefix: string): AgentRecord {
  const wanted = prefix.toLowerCase()
  const leads = store
    .idsStartingWith('sessions', wanted)
    .map((id) => store.sessions.get(id as SessionId).leadId)
  const ids = new Set([...leads, ...store.idsStartingWith('agents', wanted)])
  const [imported] = ids.size === 0 ? store.idsStartingWith('sessions', sessionIdOf(wanted)) : []
  if (imported) ids.add(store.sessions.get(imported as SessionId).leadId)
  return store.agents.get(only([...ids], prefix, 'session or agent') as AgentId)
}

export function findItem(store: Store, prefix: string): Item {
  return store.items.get(
    only(store.idsStartingWith('items', prefix.toLowerCase()), prefix, 'inbox item') as ItemId,
  )
}

function only(ids: string[], prefix: string, noun: string): string {
  const [id, another] = ids
  const shown = oneLine(prefix, 60)
  if (id === undefined) throw new TreelineError('not-found', `No ${noun} has the id "${shown}".`)
  if (another !== undefined) {
    throw new TreelineError(
      'invalid',
      `More than one ${noun} has an id that starts with "${shown}". Give more of it.`,
    )
  }
  return id
}
