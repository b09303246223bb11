import { randomUUID } from 'node:crypto'
import type { Definition } from '#shared/definitions'
import type { AgentId } from '#shared/ids'
import { NO_USAGE } from '#shared/usage'
import type { AgentRecord } from '../store/agents'

type Given<Keys extends keyof AgentRecord> = Pick<AgentRecord, Keys> & Partial<AgentRecord>

export function newAgentId(): AgentId {
  return randomUUID() as AgentId
}

/** An agent that waits for its first message. */
export function newAgent(
  fields: Given<'sessionId' | 'kind' | 'type' | 'description' | 'model' | 'cwd'>,
): AgentRecord {
  const now = Date.now()
  return {
    id: newAgentId(),
    outsideId: null,
    parentId: null,
    callId: null,
    retryOf: null,
    depth: 0,
    name: null,
    color: null,
    effort: null,
    permissionMode: null,
    modeBeforePlan: null,
    background: false,
    worktree: null,
    phase: 'waiting',
    stoppedByUser: false,
    result: null,
    usage: NO_USAGE,
    contextTokens: 0,
    createdAt: now,
    updatedAt: now,
    endedAt: null,
    ...fields,
  }
}

/** A teammate is a session of its own, so it starts again at depth 0. */
export function childOf(
  parent: AgentRecord,
  definition: Definition | null,
  fields: Given<'kind' | 'description'>,
): AgentRecord {
  return newAgent({
    sessionId: parent.sessionId,
    parentId: parent.id,
    depth: fields.kind === 'teammate' ? 0 : parent.depth + 1,
    type: definition?.name ?? fields.kind,
    color: definition?.color ?? null,
    model: parent.model,
    effort: definition?.effort ?? parent.effort,
    permissionMode: definition?.permissionMode ?? null,
    cwd: parent.cwd,
    ...fields,
  })
}
