import type { AgentId } from '#shared/ids'
import type { AgentKind } from '#shared/sessions'
import { oneLine } from '#shared/text'
import { agentIdOf } from './batch'
import type { ImportedAgent } from '../../store/imports'
import { Branches } from './branches'
import { LEAD } from './discover'
import type { LineOf, Meta } from './format'
import { Spawns, type Ending, type Spawn } from './spawns'

const CUT_OFF = 'Its transcript ends in the middle of a turn.'

/** What one agent's own lines have said of it so far. */
export interface Member {
  key: string
  id: AgentId
  meta: Meta
  branches: Branches
  /** Set if it has a session file of its own. */
  teammateName?: string
  /** What Treeline's own export said of it. */
  exported?: LineOf<'treeline-agent'>
  /** Until it has said something, it is no part of the tree. */
  hasSpoken: boolean
  task?: string
  cwd?: string
  model?: string
  firstAt?: number
  lastAt?: number
  contextTokens: number
  /** How its last line leaves it. `answered` is a text that the API has not said is the last. */
  turn: Ending | 'answered' | 'open'
  /** Its last text, or why it ended. */
  result: string | null
}

/** What holds for the whole session. */
interface Setting {
  title: string
  cwd: string
  /** For agents whose lines have no time. */
  modifiedAt: number
  /** Claude Code seems to be writing still, so an unfinished turn is taken to be under way. */
  isLive: boolean
}

/** A session's agents, and the tree that follows from what has been read. */
export class Family {
  readonly spawns = new Spawns()
  readonly #identity: string
  readonly #members = new Map<string, Member>()
  readonly lead: Member

  constructor(identity: string) {
    this.#identity = identity
    this.lead = this.member(LEAD)
  }

  member(key: string): Member {
    const member = this.#members.get(key) ?? {
      key,
      id: agentIdOf(this.#identity, key),
      meta: {},
      branches: new Branches(),
      hasSpoken: false,
      contextTokens: 0,
      turn: 'completed',
      result: null,
    }
    this.#members.set(key, member)
    return member
  }

  /** The lead first. */
  get speakers(): Member[] {
    return [...this.#members.values()].filter(({ hasSpoken }) => hasSpoken)
  }

  /** Parents first. The lead is there even if its file is gone. */
  describe(setting: Setting): ImportedAgent[] {
    const members = [...new Set([this.lead, ...this.speakers])]
    for (const { key, meta } of members) this.spawns.link(meta.toolUseId, key)
    const described = new Map<Member, ImportedAgent>()
    const visit = (member: Member, below: Member[]): ImportedAgent => {
      const known = described.get(member)
      if (known) return known
      const spawn = this.#spawnOf(member)
      const named = this.#speaker(spawn?.parent ?? member.meta.parentAgentId)
      const parent = named && named !== member && !below.includes(named) ? named : this.lead
      const above = member === this.lead ? undefined : visit(parent, [...below, member])
      const agent = this.#describe(member, spawn, above, setting)
      described.set(member, agent)
      return agent
    }
    for (const member of members) visit(member, [])
    return waitingForChildren([...described.values()])
  }

  #speaker(key: string | undefined): Member | undefined {
    const member = this.#members.get(key ?? '')
    return member?.hasSpoken ? member : undefined
  }

  #spawnOf({ key, task, teammateName, exported }: Member): Spawn | undefined {
    if (key === LEAD) return undefined
    return this.spawns.of(key, exported ? {} : { task, name: teammateName })
  }

  #describe(
    member: Member,
    spawn: Spawn | undefined,
    parent: ImportedAgent | undefined,
    setting: Setting,
  ): ImportedAgent {
    const { id, meta, exported, contextTokens } = member
    const task = spawn?.prompt ?? member.task ?? ''
    const name = meta.name ?? spawn?.name ?? member.teammateName ?? null
    const createdAt = member.firstAt ?? parent?.createdAt ?? this.speakers[0]?.firstAt ?? setting.modifiedAt
    const updatedAt = member.lastAt ?? createdAt
    const kind = parent ? kindOf(member, spawn) : 'lead'
    const { phase, result } = this.#standing(member, setting.isLive)
    return {
      id,
      task,
      name,
      contextTokens,
      createdAt,
      updatedAt,
      phase,
      result,
      parentId: parent?.id ?? null,
      depth: parent && kind !== 'teammate' ? parent.depth + 1 : 0,
      callId: spawn?.callId ?? null,
      retryOf: this.#speaker(exported?.retryOf)?.id ?? null,
      kind,
      type:
        exported?.agentType ??
        meta.agentType ??
        spawn?.subagent_type ??
        (parent ? 'general-purpose' : 'lead'),
      description: parent
        ? (meta.description ?? spawn?.description ?? (oneLine(task, 80) || 'Subagent'))
        : setting.title,
      color: exported?.color ?? null,
      model: exported?.model ?? member.model ?? parent?.model ?? 'unknown',
      background: meta.requestShape
        ? meta.requestShape === 'background'
        : (spawn?.run_in_background ?? false),
      cwd: member.cwd ?? setting.cwd,
      endedAt: phase === 'waiting' ? null : updatedAt,
    }
  }

  #standing(member: Member, isLive: boolean): Pick<ImportedAgent, 'phase' | 'result'> {
    const { key, turn, result, exported, meta, lastAt = 0 } = member
    if (exported?.phase) return { phase: exported.phase, result: exported.result ?? null }
    if (turn === 'failed' || turn === 'stopped') return { phase: turn, result }
    const outcome = this.spawns.outcomeOf(key)
    // An outcome from before its last line is that of an earlier run.
    if (outcome && (turn !== 'open' || outcome.at >= lastAt)) return { phase: outcome.ending, result }
    const mayGoOn = isLive && key !== LEAD && this.spawns.of(key)?.inTeam === false
    if (meta.finished || turn === 'completed' || (turn === 'answered' && !mayGoOn))
      return { phase: 'completed', result }
    return isLive ? { phase: 'waiting', result: null } : { phase: 'stopped', result: CUT_OFF }
  }
}

function kindOf({ exported, meta, teammateName }: Member, spawn: Spawn | undefined): AgentKind {
  if (exported?.kind && exported.kind !== 'lead') return exported.kind
  if (meta.isFork || (meta.agentType ?? spawn?.subagent_type) === 'fork') return 'fork'
  return teammateName !== undefined || spawn?.inTeam ? 'teammate' : 'subagent'
}

/** An agent whose turn is over will have another when its child reports. `agents` are parents first. */
function waitingForChildren(agents: ImportedAgent[]): ImportedAgent[] {
  const awaited = new Set<AgentId | null>()
  for (const agent of agents.toReversed()) {
    if (agent.phase === 'completed' && awaited.has(agent.id)) {
      Object.assign(agent, { phase: 'waiting', result: null, endedAt: null })
    }
    if (agent.phase === 'waiting') awaited.add(agent.parentId)
  }
  return agents
}
