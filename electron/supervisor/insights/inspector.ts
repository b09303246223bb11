import {
  CONTEXT_KINDS,
  type AgentSetup,
  type ContextKind,
  type Inspection,
  type OfferedTool,
} from '#shared/insights'
import type { PermissionMode } from '#shared/permissions'
import {
  PART_BREAK,
  type PromptPart,
  type Chooser,
  type Chosen,
  type SegmentOrigins,
} from '#shared/provenance'
import { abandonedSpans, spanOf, type Span } from '#shared/rewind'
import type { Entry, SegmentEntry, ToolSpec } from '#shared/transcript'
import { effectiveMode } from '../agents/permission-state'
import type { Budgets } from '../spending/budgets'
import { needsEstimate, type Ledger } from '../spending/ledger'
import type { AgentRecord } from '../store/agents'
import type { Choosers } from '../store/insights'
import type { EntryOutline } from '../store/insights'
import type { Store } from '../store/store'
import type { Outlines } from './outlines'

const BYTES_PER_TOKEN = 4

interface Dependencies {
  store: Store
  ledger: Ledger
  budgets: Budgets
}

type Choices = Pick<AgentSetup, 'model' | 'effort' | 'mode'>
type Sizes = Record<ContextKind, number>

/** Reports an agent's setup and context from what was stored at the time, never from today's files. */
export class Inspector {
  readonly #deps: Dependencies
  readonly #outlines: Outlines

  constructor(deps: Dependencies, outlines: Outlines) {
    this.#deps = deps
    this.#outlines = outlines
  }

  async setup(agent: AgentRecord): Promise<AgentSetup> {
    const { store, ledger, budgets } = this.#deps
    const { id, sessionId } = agent
    const segment = await this.#segmentOf(agent)
    const { definition } = store.agents.brief(id)
    const delegates = store.agents.subtree(id).filter(({ parentId }) => parentId)
    return {
      ...choicesOf(store, agent, segment?.origins?.lead),
      definition: definition && { name: definition.name, scope: definition.scope, path: definition.path },
      toolNames: segment?.tools.map(({ name }) => name) ?? null,
      budget:
        !store.sessions.get(sessionId).capabilities.stop || !budgets.covers(sessionId)
          ? null
          : {
              spentUsd: ledger.spentBy(sessionId),
              limitUsd: budgets.budgetOf(sessionId),
              isEstimate: needsEstimate(store.spending.ofSession(sessionId)),
            },
      keptOutTokens: delegates.reduce((sum, delegate) => sum + this.#keptOutBy(delegate), 0),
    }
  }

  async inspect(agent: AgentRecord): Promise<Inspection> {
    const segment = await this.#segmentOf(agent)
    const bytes: Sizes = {
      system: Buffer.byteLength(segment?.system.join('') ?? ''),
      tools: segment ? Buffer.byteLength(JSON.stringify(segment.tools)) : 0,
      message: 0,
      reply: 0,
      result: 0,
      unrecorded: 0,
    }
    for (const { kind, bytes: size } of await this.#history(agent)) bytes[kind] += size
    return {
      task: this.#deps.store.agents.brief(agent.id).task,
      prompt: segment
        ? {
            at: segment.at,
            parts: partsOf(segment),
            tools: segment.tools.map((tool) => withOrigin(tool, segment)),
            withheld: segment.origins?.withheld ?? [],
          }
        : null,
      context: apportion(agent.contextTokens, bytes, segment !== undefined),
    }
  }

  /** A fork's first prompt is its parent's context, so none of that was kept out. */
  #keptOutBy({ id, kind, contextTokens, result }: AgentRecord): number {
    const inherited = kind === 'fork' ? this.#deps.store.insights.firstPromptTokens(id) : 0
    const report = Math.ceil(Buffer.byteLength(result ?? '') / BYTES_PER_TOKEN)
    return Math.max(0, contextTokens - inherited - report)
  }

  /** The outline of what rewinds had left of the conversation, as of an entry. */
  async #branchOf(
    agent: AgentRecord,
    through = Infinity,
  ): Promise<{ outline: EntryOutline[]; abandoned: Span[] }> {
    const abandoned = abandonedSpans(
      this.#deps.store.checkpoints.jumps(agent.id).filter(({ seq }) => seq <= through),
    )
    const outline = (await this.#outlines.load(agent)).filter(({ seq }) => !spanOf(abandoned, seq))
    return { outline, abandoned }
  }

  /** The segment in force. A fork uses its parent's from the time of forking. */
  async #segmentOf(agent: AgentRecord, through = Infinity): Promise<(SegmentEntry & Entry) | undefined> {
    const { agents, transcripts } = this.#deps.store
    const found = (await this.#branchOf(agent, through)).outline.findLast(
      ({ kind, seq }) => kind === 'segment' && seq <= through,
    )
    const [entry] = found ? transcripts.before(agent.id, found.seq + 1, 1) : []
    if (entry?.kind === 'segment') return entry
    const { inherits } = agents.brief(agent.id)
    return inherits && this.#segmentOf(agents.get(inherits.from), inherits.through)
  }

  /** From the last compaction to the last reply, with what a fork inherited if it has not compacted since. */
  async #history(agent: AgentRecord, through?: number): Promise<{ kind: ContextKind; bytes: number }[]> {
    const { agents, insights } = this.#deps.store
    const { outline, abandoned } = await this.#branchOf(agent, through)
    const last = through ?? outline.findLast(({ kind }) => kind === 'reply')?.seq ?? 0
    const compaction = outline.findLast(({ kind, seq }) => kind === 'compaction' && seq <= last)
    const own = insights.contentBytes(agent.id, compaction?.seq ?? 1, last, abandoned)
    const { inherits } = agents.brief(agent.id)
    if (!inherits || compaction) return own
    return [...(await this.#history(agents.get(inherits.from), inherits.through)), ...own]
  }
}

function partsOf({ system, origins }: SegmentEntry): PromptPart[] {
  const whole = system.join(PART_BREAK)
  if (!origins?.parts.length) return [{ kind: 'lead', text: whole }]
  let start = 0
  return origins.parts.map(({ length, ...part }) => {
    const text = whole.slice(start, start + length)
    start += length + PART_BREAK.length
    return { ...part, text }
  })
}

function withOrigin(tool: ToolSpec, { origins }: SegmentEntry): OfferedTool {
  if (origins?.linked.includes(tool.name)) return { ...tool, origin: 'linked' }
  const server = /^mcp__(.+?)__/.exec(tool.name)?.[1]
  return server ? { ...tool, origin: 'mcp', server } : { ...tool, origin: 'built-in' }
}

/** Splits the API's total among the kinds by their bytes. An unrecorded prompt gets the remainder. */
function apportion(tokens: number, bytes: Sizes, isComplete: boolean): Sizes {
  const total = Object.values(bytes).reduce((sum, size) => sum + size, 0)
  const rate = Math.min(tokens / Math.max(total, 1), isComplete ? Infinity : 1 / BYTES_PER_TOKEN)
  const shares = { ...bytes }
  for (const kind of CONTEXT_KINDS) shares[kind] = Math.floor(bytes[kind] * rate)
  shares[isComplete ? 'system' : 'unrecorded'] +=
    tokens - Object.values(shares).reduce((sum, size) => sum + size, 0)
  return shares
}

/** An agent's model, effort and mode as they are now, each with who chose it. */
function choicesOf(store: Store, agent: AgentRecord, lead: SegmentOrigins['lead']): Choices {
  const { model, effort } = agent
  if (!store.sessions.get(agent.sessionId).capabilities.configure) {
    return { model: { value: model, by: null }, effort: { value: effort, by: null }, mode: null }
  }
  const mode = modeOf(store.agents.lineage(agent.id))
  if (agent.kind === 'lead') {
    // Nobody but the user changes a lead's model or effort, though a plan or a handoff may change its mode.
    const since = <Value>(value: Value, start: Chosen<Value> | undefined, later: Chooser): Chosen<Value> => ({
      value,
      by: start ? (start.value === value ? start.by : later) : null,
    })
    return {
      model: since(model, lead?.model, 'user'),
      effort: since(effort, lead?.effort, 'user'),
      mode: since(mode.value, lead?.mode, 'session'),
    }
  }
  const choosers = childChoosers(store, agent)
  return { model: { value: model, by: choosers.model }, effort: { value: effort, by: choosers.effort }, mode }
}

function childChoosers(store: Store, agent: AgentRecord): Choosers {
  const { definition, beforeHandoffs } = store.agents.brief(agent.id)
  const atStart = startingChoosers(store, agent)
  return {
    model: beforeHandoffs && beforeHandoffs.model !== agent.model ? 'definition' : atStart.model,
    effort: beforeHandoffs && definition?.effort ? 'definition' : atStart.effort,
  }
}

function startingChoosers(store: Store, { id, kind, retryOf }: AgentRecord): Choosers {
  if (retryOf) return startingChoosers(store, store.agents.get(retryOf))
  const recorded = store.insights.choosers(id)
  if (recorded) return recorded
  // No call started it: the user forked it, or put it on a new session's team.
  if (kind === 'fork') return { model: 'parent', effort: 'parent' }
  return { model: 'session', effort: 'session' }
}

function modeOf(lineage: AgentRecord[]): Chosen<PermissionMode> {
  const value = effectiveMode(lineage)
  const own = lineage[0]?.permissionMode
  if (value === own) return { value, by: 'definition' }
  const isRetry = value === 'default' && (own ?? effectiveMode(lineage.slice(1))) === 'dontAsk'
  return { value, by: isRetry ? 'retry' : own ? 'override' : 'parent' }
}
