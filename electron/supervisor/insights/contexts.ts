import { CONTEXT_KINDS, type ContextKind, type Inspection, type OfferedTool } from '#shared/insights'
import { PART_BREAK, type PromptPart } from '#shared/provenance'
import { abandonedSpans, spanOf, type Span } from '#shared/rewind'
import type { Entry, SegmentEntry, ToolSpec } from '#shared/transcript'
import type { AgentRecord } from '../store/agents'
import type { EntryOutline } from '../store/insights'
import type { Store } from '../store/store'
import type { Outlines } from './outlines'

export const BYTES_PER_TOKEN = 4

type Sizes = Record<ContextKind, number>

/** Reports what fills an agent's context from what was stored at the time, never from today's files. */
export class Contexts {
  readonly #store: Store
  readonly #outlines: Outlines

  constructor(store: Store, outlines: Outlines) {
    this.#store = store
    this.#outlines = outlines
  }

  inspect(agent: AgentRecord): Inspection {
    const segment = this.segmentOf(agent)
    const bytes: Sizes = {
      system: Buffer.byteLength(segment?.system.join('') ?? ''),
      tools: segment ? Buffer.byteLength(JSON.stringify(segment.tools)) : 0,
      message: 0,
      reply: 0,
      result: 0,
      unrecorded: 0,
    }
    for (const { kind, bytes: size } of this.#history(agent)) bytes[kind] += size
    return {
      task: this.#store.agents.brief(agent.id).task,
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

  /** The outline of what rewinds had left of the conversation, as of an entry. */
  #branchOf(agent: AgentRecord, through = Infinity): { outline: EntryOutline[]; abandoned: Span[] } {
    const abandoned = abandonedSpans(
      this.#store.checkpoints.jumps(agent.id).filter(({ seq }) => seq <= through),
    )
    const outline = this.#outlines.of(agent).filter(({ seq }) => !spanOf(abandoned, seq))
    return { outline, abandoned }
  }

  /** The segment in force. A fork uses its parent's from the time of forking. */
  segmentOf(agent: AgentRecord, through = Infinity): (SegmentEntry & Entry) | undefined {
    const { agents, transcripts } = this.#store
    const found = this.#branchOf(agent, through).outline.findLast(
      ({ kind, seq }) => kind === 'segment' && seq <= through,
    )
    const [entry] = found ? transcripts.before(agent.id, found.seq + 1, 1) : []
    if (entry?.kind === 'segment') return entry
    const { inherits } = agents.brief(agent.id)
    return inherits && this.segmentOf(agents.get(inherits.from), inherits.through)
  }

  /** From the last compaction to the last reply, with what a fork inherited if it has not compacted since. */
  #history(agent: AgentRecord, through?: number): { kind: ContextKind; bytes: number }[] {
    const { agents, insights } = this.#store
    const { outline, abandoned } = this.#branchOf(agent, through)
    const last = through ?? outline.findLast(({ kind }) => kind === 'reply')?.seq ?? 0
    const compaction = outline.findLast(({ kind, seq }) => kind === 'compaction' && seq <= last)
    const own = insights.contentBytes(agent.id, compaction?.seq ?? 1, last, abandoned)
    const { inherits } = agents.brief(agent.id)
    if (!inherits || compaction) return own
    return [...this.#history(agents.get(inherits.from), inherits.through), ...own]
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
