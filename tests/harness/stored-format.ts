import { join } from 'node:path'
import type { Client } from '#shared/client'
import type { Item } from '#shared/inbox'
import { CHECKOUT } from './sandbox'

export const FIXTURES = join(CHECKOUT, 'tests/fixtures')

/** Keeps the fixtures' sessions from being archived for their age. */
export const FIXTURE_SETTINGS = { cleanupPeriodDays: 1e6 }

/** Fields that are computed when read and not stored, and the folder, which the test moves. */
const NOT_STORED = ['activity', 'doing', 'cwd', 'project']

/** A running session asks for its environment once it is opened in another, so that item was not stored. */
export function asksForEnvironment({ type }: Item): boolean {
  return type === 'environment'
}

/** All that a database holds, as a client sees it. */
export async function contentsOf(client: Client): Promise<object> {
  const sessions = []
  for (const session of await client.call('sessions.list', { all: true })) {
    const agents = []
    for (const agent of await client.call('sessions.tree', { id: session.id })) {
      const { entries, items, queued } = await client.call('transcript.read', { id: agent.id })
      agents.push({ ...agent, entries, items: items.filter((item) => !asksForEnvironment(item)), queued })
    }
    const { tasks, messages, replies } = await client.call('team.get', { id: session.id })
    sessions.push({ ...session, tree: agents, tasks, messages, replies })
  }
  const contents = {
    sessions,
    trusted: await client.call('trust.list', {}),
    hits: await client.call('archive.search', { query: '권한' }),
  }
  return JSON.parse(JSON.stringify(contents, (key, value) => (NOT_STORED.includes(key) ? undefined : value)))
}
