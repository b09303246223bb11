import type { Scope } from './definitions'
import type { AgentId, SessionId } from './ids'
import type { Effort } from './models'
import type { PermissionMode } from './permissions'
import type { Chosen, PromptPart, WithheldTool } from './provenance'
import type { ToolSpec } from './transcript'
import type { Spending, Totals } from './usage'

export const MAX_USAGE_DAYS = 3660
export const USAGE_SOURCES = ['treeline', 'claude-code'] as const
export type UsageSource = (typeof USAGE_SOURCES)[number]

export interface UsageRow extends Totals {
  /** A local date as YYYY-MM-DD, a folder, a model's id, an agent type or a session's id. */
  key: string
  /** The part of it that was imported from Claude Code, or watched there. */
  imported: Totals
}

export interface UsageReport {
  total: UsageRow
  /** Every day of the period, oldest first. The other lists are by cost, highest first. */
  byDay: UsageRow[]
  byProject: UsageRow[]
  /** The key is empty for this machine. */
  byMachine: UsageRow[]
  byModel: UsageRow[]
  byAgentType: UsageRow[]
  /** The most expensive sessions that still exist. */
  bySession: (UsageRow & { key: SessionId; title: string; leadId: AgentId })[]
  spending: Spending
}

export interface OfferedTool extends ToolSpec {
  /** `linked` is a handoff, or an agent used as a tool. */
  origin: 'built-in' | 'mcp' | 'linked'
  server?: string
}

/** How an agent is set up and what it may spend: small enough to ask for at every change. */
export interface AgentSetup {
  model: Chosen<string>
  effort: Chosen<Effort | null>
  /** Null for an imported agent. */
  mode: Chosen<PermissionMode> | null
  definition: { name: string; scope: Scope; path: string | null } | null
  /** Null before its first request, and for an imported agent. */
  toolNames: string[] | null
  /** The session's, as it is enforced. Null for one that is imported or not billed. */
  budget: { spentUsd: number; limitUsd: number; isEstimate: boolean } | null
  /** Tokens that it and the agents below it held, and that no report passed up. */
  keptOutTokens: number
}

export const CONTEXT_KINDS = ['system', 'tools', 'message', 'reply', 'result', 'unrecorded'] as const
export type ContextKind = (typeof CONTEXT_KINDS)[number]

/** What an agent's last request held, from what was stored when it was sent. */
export interface Inspection {
  task: string
  /** Null before its first request, and for an imported agent. */
  prompt: { parts: PromptPart[]; tools: OfferedTool[]; withheld: WithheldTool[]; at: number } | null
  /** Estimates, which add up to the size that the API counted. */
  context: Record<ContextKind, number>
}

/** What an agent's time goes to. `api` is waiting to send a request, and `agents` waiting for those below it. */
export const SPAN_KINDS = ['model', 'tool', 'api', 'user', 'agents'] as const
export type SpanKind = (typeof SPAN_KINDS)[number]

export interface Moment {
  /** Milliseconds along the timeline, which leaves out the breaks. */
  offset: number
  /** Milliseconds since the epoch. */
  at: number
  /** The entry of the agent's transcript that shows it. */
  seq: number
}

export interface Span extends Moment {
  activity: SpanKind
  ms: number
}

export interface Lane {
  agentId: AgentId
  spans: Span[]
  /** There were too many spans to list, so each stands for an activity's share of a stretch of time. */
  isCondensed: boolean
  denials: (Moment & { tool: string })[]
  /** Exact, whether or not it is condensed. */
  totals: Record<SpanKind, number>
  /** What it was doing at `Timeline.at`, and goes on doing until the session next changes. */
  ongoing: SpanKind | null
}

export interface Timeline {
  /** When it was worked out. */
  at: number
  ms: number
  /** Parents first. A session may have more agents than lanes. */
  lanes: Lane[]
  /** Long stretches in which nothing went on, which take no room. */
  breaks: { offset: number; ms: number }[]
  /** The time in which any agent was on the model or a tool. */
  wallMs: number
  /** Every agent's model and tool time, added up. */
  agentMs: number
}

export function isWork(activity: SpanKind | null): boolean {
  return activity === 'model' || activity === 'tool'
}

/** Extrapolates the timeline to a later time, so that a client need not ask again while nothing changes. */
export function advanced(timeline: Timeline, now: number): Timeline {
  const elapsed = now - timeline.at
  if (elapsed <= 0 || timeline.lanes.every(({ ongoing }) => !ongoing)) return timeline
  const working = timeline.lanes.filter(({ ongoing }) => isWork(ongoing)).length
  return {
    ...timeline,
    at: now,
    ms: timeline.ms + elapsed,
    wallMs: timeline.wallMs + (working > 0 ? elapsed : 0),
    agentMs: timeline.agentMs + working * elapsed,
    lanes: timeline.lanes.map((lane) => {
      const { ongoing, spans, totals } = lane
      const last = spans.at(-1)
      if (!ongoing || !last) return lane
      return {
        ...lane,
        spans: spans.with(-1, { ...last, ms: last.ms + elapsed }),
        totals: { ...totals, [ongoing]: totals[ongoing] + elapsed },
      }
    }),
  }
}
