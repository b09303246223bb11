import { randomUUID } from 'node:crypto'
import { basename } from 'node:path'
import type { HookInput } from '#shared/terminals'
import { LEAD } from '../archive/import/discover'
import { agentIdOf, sessionIdOf } from '../archive/import/protocol'
import type { AgentRecord } from '../store/agents'
import type { Batch, ImportedAgent } from '../store/imports'
import type { Store } from '../store/store'

/** The agent that asks. One that has not been read yet is put in the tree now, and the watcher fills it in. */
export function askerOf(store: Store, request: HookInput): AgentRecord {
  const known = findAsker(store, request)
  if (known) return known
  const { session_id: sourceId, agent_id: key = LEAD, cwd, transcript_path: path } = request
  const sessionId = sessionIdOf(sourceId)
  const keys = new Set(store.archive.find(sessionId) ? [key] : [LEAD, key])
  const batch: Batch = {
    sessionId,
    sourceId,
    leadId: agentIdOf(sourceId, LEAD),
    cwd,
    provenance: { path, forkedFrom: null },
    after: null,
    cursor: { token: randomUUID(), lines: {}, fingerprint: null, title: basename(cwd) },
    agents: [...keys].map((each) => placeholder(request, each)),
    entries: [],
    denials: [],
    settled: [],
    requests: [],
  }
  if (keys.has(LEAD)) store.imports.writeSession(batch, undefined)
  store.imports.writeAgents(batch)
  return store.agents.get(agentIdOf(sourceId, key))
}

/** A teammate in a terminal of its own has a session id, which is its key in its lead's session. */
export function findAsker(
  store: Store,
  { session_id: sourceId, agent_id: key }: HookInput,
): AgentRecord | undefined {
  const own = agentIdOf(sourceId, key ?? LEAD)
  const asTeammate = store.archive
    .watched()
    .map((id) => agentIdOf(store.sessions.get(id).sourceId ?? '', key ?? sourceId))
  const id = [own, ...asTeammate].find((each) => store.idsStartingWith('agents', each).length > 0)
  return id && store.agents.get(id)
}

function placeholder({ session_id: sourceId, agent_type: type, cwd }: HookInput, key: string): ImportedAgent {
  const isLead = key === LEAD
  const now = Date.now()
  return {
    id: agentIdOf(sourceId, key),
    parentId: isLead ? null : agentIdOf(sourceId, LEAD),
    depth: isLead ? 0 : 1,
    kind: isLead ? 'lead' : 'subagent',
    type: isLead ? 'lead' : (type ?? 'general-purpose'),
    description: isLead ? basename(cwd) : '',
    background: !isLead,
    // If no transcript of it ever comes, it must not seem to work for ever.
    phase: 'completed',
    model: 'unknown',
    cwd,
    task: '',
    callId: null,
    retryOf: null,
    name: null,
    color: null,
    result: null,
    why: null,
    contextTokens: 0,
    createdAt: now,
    updatedAt: now,
    endedAt: now,
  }
}
