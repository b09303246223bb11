import type { Effort } from './models'
import type { PermissionMode } from './permissions'

/** Who decided. `override` is a parent's mode that outranks the definition's. */
export type Chooser =
  | 'user'
  | 'env'
  | 'call'
  | 'definition'
  | 'parent'
  | 'settings'
  | 'default'
  | 'override'
  | 'retry'
  | 'session'

export interface Chosen<Value> {
  value: Value
  /** Null if that was not recorded. */
  by: Chooser | null
}

export interface PromptPart {
  kind:
    | 'definition'
    | 'lead'
    | 'environment'
    | 'handoffs'
    | 'instructions'
    | 'skill'
    | 'memory'
    | 'git'
    | 'appended'
    | 'mcp'
  /** The file that it was read from. */
  path?: string
  text: string
}

export interface WithheldTool {
  name: string
  reason: 'not-listed' | 'disallowed' | 'rule' | 'lead-only' | 'depth' | 'server-down'
  /** The file that has the rule, or the server's error. */
  detail?: string
}

/** Where a segment's contents came from. The model never sees it. */
export interface SegmentOrigins {
  /** In order. The system prompt is their texts with `PART_BREAK` between, so only lengths are kept. */
  parts: (Omit<PromptPart, 'text'> & { length: number })[]
  withheld: WithheldTool[]
  /** The tools that are handoffs or other agents. */
  linked: string[]
  /** What a lead's options and files chose for it. */
  lead?: { model: Chosen<string>; effort: Chosen<Effort | null>; mode: Chosen<PermissionMode> }
}

export const PART_BREAK = '\n\n'
