import type { AgentId } from '#shared/ids'
import { coded, word, type Coded } from '#shared/language/coded'
import type { AgentKind } from '#shared/sessions'
import { parseCommand } from '#shared/slash-commands'
import { oneLine } from '#shared/text'
import type { EntryBody } from '#shared/transcript'
import type { ImportedAgent } from '../../store/imports'
import { LEAD } from './discover'
import type { LineOf, Meta, Line } from './format'
import type { Liveness } from './liveness'
import { agentIdOf } from './protocol'
import { Spawns, type Ending, type Spawn } from './spawns'

const CUT_OFF = coded('stop.cutOff')

/** What has been read of one agent so far. */
export interface SourceAgent {
  key: string
  id: AgentId
  meta: Meta
  branches: Branches
  /** Set if it has a session file of its own. */
  teammateName?: string
  /** Its summary line, in an export by Treeline. */
  exported?: LineOf<'treeline-agent'>
  /** An agent without entries is left out of the tree. */
  hasEntries: boolean
  task?: string
  cwd?: string
  /** The last worktree that it entered. */
  worktree?: string
  model?: string
  firstAt?: number
  lastAt?: number
  contextTokens: number
  /** The state after its last line. `answered` is a text reply without a stop reason. */
  turn: Ending | 'answered' | 'open'
  /** Its last text, or why it ended. */
  result: string | null
  /** Why its last turn was stopped. */
  why?: Coded
}

interface SessionFacts {
  title: string
  cwd: string
  /** For agents whose lines have no time. */
  modifiedAt: number
  liveness: Liveness | null
}

/** A session's agents, arranged as a tree from what has been read so far. */
export class AgentTree {
  readonly spawns = new Spawns()
  readonly #identity: string
  readonly #members = new Map<string, SourceAgent>()
  readonly lead: SourceAgent

  constructor(identity: string) {
    this.#identity = identity
    this.lead = this.member(LEAD)
  }

  member(key: string): SourceAgent {
    const member = this.#members.get(key) ?? {
      key,
      id: agentIdOf(this.#identity, key),
      meta: {},
      branches: new Branches(),
      hasEntries: false,
      contextTokens: 0,
      turn: 'completed',
      result: null,
    }
    this.#members.set(key, member)
    return member
  }

  /** The lead first. */
  get withEntries(): SourceAgent[] {
    return [...this.#members.values()].filter(({ hasEntries }) => hasEntries)
  }

  /** Parents first. The lead is there even if its file is gone. */
  describe(facts: SessionFacts): ImportedAgent[] {
    const members = [...new Set([this.lead, ...this.withEntries])]
    for (const { key, meta } of members) this.spawns.link(meta.toolUseId, key)
    const described = new Map<SourceAgent, ImportedAgent>()
    const visit = (member: SourceAgent, below: SourceAgent[]): ImportedAgent => {
      const known = described.get(member)
      if (known) return known
      const spawn = this.#spawnOf(member)
      const named = this.#findWithEntries(spawn?.parent ?? member.meta.parentAgentId)
      const parent = named && named !== member && !below.includes(named) ? named : this.lead
      const above = member === this.lead ? undefined : visit(parent, [...below, member])
      const agent = this.#describe(member, spawn, above, facts)
      described.set(member, agent)
      return agent
    }
    for (const member of members) visit(member, [])
    return waitingForChildren([...described.values()], facts.liveness?.isBusy ?? false)
  }

  #findWithEntries(key: string | undefined): SourceAgent | undefined {
    const member = this.#members.get(key ?? '')
    return member?.hasEntries ? member : undefined
  }

  #spawnOf({ key, task, teammateName, exported }: SourceAgent): Spawn | undefined {
    if (key === LEAD) return undefined
    return this.spawns.of(key, exported ? {} : { task, name: teammateName })
  }

  #describe(
    member: SourceAgent,
    spawn: Spawn | undefined,
    parent: ImportedAgent | undefined,
    facts: SessionFacts,
  ): ImportedAgent {
    const { id, meta, exported, contextTokens } = member
    const task = spawn?.prompt ?? member.task ?? ''
    const name = meta.name ?? spawn?.name ?? member.teammateName ?? null
    const createdAt = member.firstAt ?? parent?.createdAt ?? this.withEntries[0]?.firstAt ?? facts.modifiedAt
    const updatedAt = member.lastAt ?? createdAt
    const kind = parent ? kindOf(member, spawn) : 'lead'
    const { phase, result, why } = this.#phaseOf(member, facts.liveness)
    return {
      id,
      task,
      name,
      contextTokens,
      createdAt,
      updatedAt,
      phase,
      result,
      why,
      parentId: parent?.id ?? null,
      depth: parent && kind !== 'teammate' ? parent.depth + 1 : 0,
      callId: spawn?.callId ?? null,
      retryOf: this.#findWithEntries(exported?.retryOf)?.id ?? null,
      kind,
      type:
        exported?.agentType ??
        meta.agentType ??
        spawn?.subagent_type ??
        (parent ? 'general-purpose' : 'lead'),
      description: parent
        ? (meta.description ?? spawn?.description ?? (oneLine(task, 80) || 'Subagent'))
        : facts.title,
      color: exported?.color ?? null,
      model: exported?.model ?? member.model ?? parent?.model ?? 'unknown',
      background: meta.requestShape
        ? meta.requestShape === 'background'
        : (spawn?.run_in_background ?? false),
      cwd: member.worktree ?? member.cwd ?? facts.cwd,
      endedAt: phase === 'waiting' ? null : updatedAt,
    }
  }

  #phaseOf(member: SourceAgent, liveness: Liveness | null): Pick<ImportedAgent, 'phase' | 'result' | 'why'> {
    const { key, turn, result, why, exported, meta, lastAt = 0 } = member
    const isLive = liveness !== null && (member.lastAt ?? Infinity) >= liveness.since
    if (exported?.phase) return { phase: exported.phase, result: exported.result ?? null }
    if (turn === 'failed' || turn === 'stopped') return { phase: turn, result, why }
    const outcome = this.spawns.outcomeOf(key)
    // An outcome from before its last line is that of an earlier run.
    if (outcome && (turn !== 'open' || outcome.at >= lastAt)) return { phase: outcome.ending, result }
    const mayContinue = isLive && key !== LEAD && this.spawns.of(key)?.inTeam === false
    if (meta.finished || turn === 'completed' || (turn === 'answered' && !mayContinue))
      return { phase: 'completed', result }
    return isLive
      ? { phase: 'waiting', result: null }
      : { phase: 'stopped', result: word(CUT_OFF), why: CUT_OFF }
  }
}

function kindOf({ exported, meta, teammateName }: SourceAgent, spawn: Spawn | undefined): AgentKind {
  if (exported?.kind && exported.kind !== 'lead') return exported.kind
  if (meta.isFork || (meta.agentType ?? spawn?.subagent_type) === 'fork') return 'fork'
  return teammateName !== undefined || spawn?.inTeam ? 'teammate' : 'subagent'
}

/**
 * A completed agent with a running child is waiting for that child's report, and work that no transcript shows is
 * the lead's. `agents` are parents first.
 */
function waitingForChildren(agents: ImportedAgent[], isBusy: boolean): ImportedAgent[] {
  const isUnexplained = isBusy && !agents.some(({ phase }) => phase === 'waiting')
  const awaited = new Set<AgentId | null>()
  for (const agent of agents.toReversed()) {
    if ((agent.phase === 'completed' && awaited.has(agent.id)) || (isUnexplained && !agent.parentId)) {
      Object.assign(agent, { phase: 'waiting', result: null, why: null, endedAt: null })
    }
    if (agent.phase === 'waiting') awaited.add(agent.parentId)
  }
  return agents
}

/**
 * Follows one agent's `parentUuid`s, to find where the user rewound. Parallel calls and hooks also make the chain
 * fork, so only a line that passes over one of the user's prompts counts as a new branch.
 */
class Branches {
  /** How many entries there are up to each line, by its uuid. */
  readonly #positions = new Map<string, number>()
  #count = 0
  /** The position of the user's latest prompt. */
  #prompt = 0
  #isChained = false

  /** Marks the line's entry if it starts a branch. */
  follow(line: Line, entries: EntryBody[]): void {
    const [first] = entries
    const named = this.#positions.get(line.parentUuid ?? '')
    const isPrompt = line.type === 'user' && first?.kind === 'message' && isTyped(first)
    // Rewinding to the very first prompt leaves the next one with no parent.
    const startsOver = line.parentUuid === null && isPrompt && this.#isChained
    const parent = named ?? (startsOver ? 0 : this.#count)
    this.#isChained ||= named !== undefined
    if (parent < this.#prompt && (first?.kind === 'reply' || first?.kind === 'message')) {
      first.skips = this.#count - parent
    }
    if (isPrompt) this.#prompt = this.#count + 1
    this.#count += entries.length
    const isInConversation = entries.some(({ kind }) => kind !== 'notice')
    if (line.uuid) this.#positions.set(line.uuid, isInConversation ? this.#count : parent)
  }
}

/** A compaction may carry on from the messages that it kept, which lie before its command. */
function isTyped({ origin, display }: Extract<EntryBody, { kind: 'message' }>): boolean {
  return origin === 'user' && parseCommand(display ?? '')?.builtIn !== 'compact'
}
