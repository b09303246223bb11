import { sep } from 'node:path'
import type { Definition } from '#shared/definitions'
import type { AgentId, SessionId } from '#shared/ids'
import type { Coded } from '#shared/language/coded'
import { AGENTS_CHOICE, MODEL_ALIASES, type Effort } from '#shared/models'
import type { PermissionMode } from '#shared/permissions'
import type { Agent } from '#shared/sessions'
import type { RunningTotal } from '#shared/usage'
import type { Worktree } from '../../git/worktree'
import { codec, Table, type Row, type AgentRef } from './table'

/**
 * The durable part of an agent's state. `active` means that a run of it should exist, and `waiting` that
 * its turn is over but a child or a timer will wake it.
 */
export type Phase = 'active' | 'waiting' | 'completed' | 'failed' | 'stopped'

type Derived = 'state' | 'doing' | 'activity' | 'denials' | 'openDenials' | 'backgroundCommands'

export interface AgentRecord extends Omit<
  Agent,
  Derived | 'conflicts' | 'lastModel' | 'permissionMode' | 'worktree'
> {
  phase: Phase
  /** `result` as a code, where Treeline says why it failed or was stopped. */
  why?: Coded | null
  /** Its runtime's own id for it. */
  outsideId: string | null
  /** If so, no other agent can resume it. */
  stoppedByUser: boolean
  effort: Effort | null
  /** A parent's mode may override it. A lead's mode is the session's. */
  permissionMode: PermissionMode | null
  /** The mode that it returns to when its plan is approved. */
  modeBeforePlan: PermissionMode | null
  cwd: string
  /** The worktree that was made for it. Its descendants work there too. */
  worktree: Worktree | null
  updatedAt: number
}

/** What an agent was asked to be and to do, kept so that it can be resumed and retried as it was. */
export interface Brief {
  definition: Definition | null
  task: string
  /** The skill that the task comes from. */
  skill?: string
  /** For a tool agent that keeps its history: the tool whose later calls go to it. */
  thread?: string
  /** For a lead: the outside agent's own id of the conversation that it starts with a copy of. */
  continues?: string
  /** For a fork: how much of whose conversation it starts with. */
  inherits?: { from: AgentId; through: number }
  /** For an outside agent: the last running total that it reported. */
  reportedTotal?: RunningTotal
  /** Its setup before its first handoff, from which a retry starts. */
  beforeHandoffs?: Pick<Brief, 'definition'> &
    Pick<AgentRecord, 'type' | 'color' | 'model' | 'effort' | 'permissionMode'>
}

type Json = 'usage' | 'worktree' | 'why'
type AgentRow = Row<AgentRecord, Json>
const json = codec<AgentRecord, Json>(['usage', 'worktree', 'why'])

function decode(row: AgentRow): AgentRecord {
  return {
    ...json.decode(row),
    background: Number(row.background) === 1,
    stoppedByUser: Number(row.stoppedByUser) === 1,
  }
}

/** An outside agent's setting may be one of these, and then only its requests name the model. */
const ALIASES: readonly string[] = [AGENTS_CHOICE, ...MODEL_ALIASES]

/** SQL for the model of a row of `agents`, with the one that answered last in place of an alias. */
export const NAMED_MODEL = `iif(agents.model IN ('${ALIASES.join("', '")}'),
  coalesce((SELECT model FROM requests WHERE agentId = agents.id ORDER BY id DESC LIMIT 1), agents.model),
  agents.model)`

export function isRunning({ phase }: AgentRecord): boolean {
  return phase === 'active' || phase === 'waiting'
}

export class AgentTable extends Table {
  insert(agent: AgentRecord, brief: Brief): void {
    this.db.insert('agents', json.encode(agent))
    this.db.insert('briefs', { agentId: agent.id, body: JSON.stringify(brief) })
    this.announce({ sessionId: agent.sessionId, agentId: agent.id })
  }

  update(agent: AgentRef, fields: Partial<AgentRecord>): void {
    this.db.update('agents', agent.id, json.encode({ ...fields, updatedAt: Date.now() }))
    // Descendants inherit the mode, and the parent shows how many children still run.
    const showsInOthers = 'permissionMode' in fields || 'phase' in fields
    this.announce({ sessionId: agent.sessionId, agentId: showsInOthers ? undefined : agent.id })
  }

  get(id: AgentId): AgentRecord {
    const [agent] = this.#select('id = ?', id)
    if (!agent) throw new Error(`There is no agent ${id}.`)
    return agent
  }

  brief(id: AgentId): Brief {
    const brief = this.db.json<Brief>('SELECT body FROM briefs WHERE agentId = ?', id)
    if (!brief) throw new Error(`There is no agent ${id}.`)
    return brief
  }

  /** The model that answered last, if the agent's own `model` does not name it. */
  lastModel({ id, model }: AgentRecord): string | undefined {
    if (!ALIASES.includes(model)) return undefined
    const named = this.db.value<string>(`SELECT ${NAMED_MODEL} FROM agents WHERE id = ?`, id)
    return named === model ? undefined : named
  }

  updateBrief(id: AgentId, brief: Brief): void {
    this.db.run('UPDATE briefs SET body = ? WHERE agentId = ?', JSON.stringify(brief), id)
  }

  /** The lead or the teammate that the agent is, or works under. */
  rootOf(id: AgentId): AgentId {
    const { depth, parentId } = this.get(id)
    return depth === 0 || !parentId ? id : this.rootOf(parentId)
  }

  inSession(id: SessionId): AgentRecord[] {
    return this.#select('sessionId = ?', id)
  }

  /** The lead, then its teammates. */
  members(id: SessionId): AgentRecord[] {
    return this.#select("sessionId = ? AND kind IN ('lead', 'teammate')", id)
  }

  children(id: AgentId): AgentRecord[] {
    return this.#select('parentId = ?', id)
  }

  /** The agent and all below it, parents first. */
  subtree(id: AgentId): AgentRecord[] {
    return [this.get(id), ...this.children(id).flatMap((child) => this.subtree(child.id))]
  }

  /** The agent, its parent, and so on up to the lead. */
  lineage(id: AgentId): AgentRecord[] {
    const agent = this.get(id)
    return agent.parentId ? [agent, ...this.lineage(agent.parentId)] : [agent]
  }

  active(): AgentRecord[] {
    return this.#select("phase = 'active'")
  }

  /** Those that work in the folder, or below it. */
  inFolder(path: string): AgentRecord[] {
    return this.#select('instr(cwd || ?, ?) = 1', sep, path + sep)
  }

  setOwnsCommands(id: AgentId, owns: boolean): void {
    if (owns) this.db.run('INSERT OR IGNORE INTO commandOwners VALUES (?)', id)
    else this.db.run('DELETE FROM commandOwners WHERE agentId = ?', id)
  }

  commandOwners(): AgentRecord[] {
    return this.#select('id IN (SELECT agentId FROM commandOwners)')
  }

  /** Whether Treeline runs, or once ran, the outside agent's session with this id. */
  wasRunHere(outsideId: string): boolean {
    return this.db.exists('SELECT 1 FROM outsideSessions WHERE outsideId = ?', outsideId)
  }

  count(sessionId: SessionId): number {
    return this.db.value('SELECT count(*) FROM agents WHERE sessionId = ?', sessionId) ?? 0
  }

  #select(condition: string, ...params: unknown[]): AgentRecord[] {
    return this.db
      .all<AgentRow>(`SELECT * FROM agents WHERE ${condition} ORDER BY rowid`, ...params)
      .map(decode)
  }
}
