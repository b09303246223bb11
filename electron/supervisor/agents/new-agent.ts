import { randomUUID } from 'node:crypto'
import type { AgentId } from '#shared/ids'
import { NO_USAGE } from '#shared/usage'
import type { AgentRecord } from '../../store/agents'

type Required = 'sessionId' | 'kind' | 'type' | 'description' | 'model' | 'cwd'

export function newAgentId(): AgentId {
  return randomUUID() as AgentId
}

/** An agent that waits for its first message. */
export function newAgent(fields: Pick<AgentRecord, Required> & Partial<AgentRecord>): AgentRecord {
  const now = Date.now()
  return {
    id: newAgentId(),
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
    result: null,
    usage: NO_USAGE,
    contextTokens: 0,
    createdAt: now,
    updatedAt: now,
    endedAt: null,
    ...fields,
  }
}
