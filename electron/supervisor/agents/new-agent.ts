import { randomUUID } from 'node:crypto'
import type { Definition } from '#shared/definitions'
import { conflict, invalid } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { parseCommand } from '#shared/slash-commands'
import { isReservedName } from '#shared/teams'
import { oneLine } from '#shared/text'
import { textBlock, type MessageEntry } from '#shared/transcript'
import { NO_USAGE } from '#shared/usage'
import type { AgentRecord, Brief } from '../store/agents'
import type { Store } from '../store/store'
import type { Lifecycle } from './lifecycle'

type Given<Keys extends keyof AgentRecord> = Pick<AgentRecord, Keys> & Partial<AgentRecord>

export function newAgentId(): AgentId {
  return randomUUID() as AgentId
}

/** A record for an agent that has yet to get its first message. */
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

const AS_A_FORK =
  '[Treeline] You are a fork of the agent above, which carries on without you. Do this one thing yourself, and end with a report of it, which is all that comes back. You cannot fork, lead a team or ask questions.'

/** Stores a new subagent and starts it on its task, with `note` added in Treeline's name. */
export function launch(
  store: Store,
  lifecycle: Lifecycle,
  agent: AgentRecord,
  brief: Brief,
  note?: string,
): void {
  const { task, inherits, skill } = brief
  const text = [inherits && AS_A_FORK, task, note && `[Treeline] ${note}`].filter(Boolean).join('\n\n')
  const display = text === task ? undefined : [task, note].filter(Boolean).join('\n\n')
  const message: MessageEntry = {
    kind: 'message',
    origin: 'task',
    from: agent.parentId ?? undefined,
    skill,
    content: [textBlock(text)],
    display,
  }
  store.transaction(() => {
    store.agents.insert(agent, brief)
    if (inherits) store.transcripts.append(agent, [{ kind: 'inherited', ...inherits }])
    lifecycle.post(agent, message)
  })
}

const NAME_WORDS = 3

/** The directive of a `/fork` message, or undefined for any other. */
export function forkDirective(text: string): string | undefined {
  const command = parseCommand(text)
  if (command?.builtIn !== 'fork') return undefined
  if (command.args === '') throw invalid('fork.noDirective')
  return command.args
}

/** A fork takes its parent's definition, model and conversation, and a name from its directive. */
export function forkOf(
  store: Store,
  parent: AgentRecord,
  directive: string,
): { fields: Partial<AgentRecord>; brief: Brief } {
  if (parent.kind === 'fork') throw conflict('fork.nested')
  if (!parent.outsideId && !store.transcripts.hasSegment(parent.id)) throw conflict('fork.nothingYet')
  const words = directive
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? ['fork']
  const stem = oneLine(words.slice(0, NAME_WORDS).join('-'), 48)
  const taken = new Set(store.agents.inSession(parent.sessionId).map(({ name }) => name?.toLowerCase()))
  let name = stem
  for (let number = 2; taken.has(name) || isReservedName(name); number++) name = `${stem}-${number}`
  return {
    fields: { name, type: 'fork', model: parent.model, effort: parent.effort, permissionMode: null },
    brief: {
      definition: store.agents.brief(parent.id).definition,
      task: directive,
      reportedTotal: store.agents.brief(parent.id).reportedTotal,
      inherits: { from: parent.id, through: store.transcripts.lastSeq(parent.id) },
    },
  }
}
