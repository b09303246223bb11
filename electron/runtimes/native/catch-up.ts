import type { AgentRun } from './agent-run'
import type { Mail } from '../host'

/** The shortest that the API keeps a cached prefix, less a margin. */
const CACHE_LIFE_MS = 4 * 60 * 1000

/** Brings the agent's conversation and circumstances up to what is committed, and gives its oldest unread mail. */
export async function catchUp(agent: AgentRun): Promise<Mail | undefined> {
  const { host, session, conversation } = agent
  const { entries, mail, now } = await host.catchUp(conversation.lastSeq)
  agent.now = now
  const [first] = entries
  if (first?.kind === 'inherited') {
    const inherited = (await session.entriesOf(first.from)).filter(({ seq }) => seq <= first.through)
    conversation.inherit(inherited)
    const last = inherited.findLast((entry) => entry.kind === 'reply')
    const isCached = last?.model === now.modelId && Date.now() - last.at < CACHE_LIFE_MS
    const isNew = !entries.some(({ kind }) => kind === 'reply')
    if (isNew && !isCached) agent.coldPrefix = `${first.from} ${now.modelId}`
  }
  conversation.extend(entries)
  return mail
}
