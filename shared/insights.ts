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
  /** The part of it that was spent in Claude Code. */
  imported: Totals
}

export interface UsageReport {
  total: UsageRow
  /** Every day of the period, oldest first. The other lists are by cost, highest first. */
  byDay: UsageRow[]
  byProject: UsageRow[]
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
  /** The session's, as it is enforced. Null for an imported one. */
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
