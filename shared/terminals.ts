import { z } from 'zod'
import type { Item } from './inbox'

// Prompts of the sessions that Claude Code runs in the user's terminals.

/** What Claude Code gives a `PermissionRequest` hook. */
export const hookInputSchema = z.object({
  session_id: z.string().min(1),
  transcript_path: z.string(),
  cwd: z.string(),
  /** Absent for the lead. */
  agent_id: z.string().optional(),
  agent_type: z.string().optional(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.array(z.unknown()).default([]),
})
export type HookInput = z.infer<typeof hookInputSchema>

export interface RuleUpdate {
  type: 'addRules'
  behavior: 'allow'
  rules: { toolName: string; ruleContent?: string }[]
  destination: 'session' | 'localSettings'
}

/** What the hook answers, in Claude Code's terms. */
export type HookDecision =
  | { behavior: 'allow'; updatedInput?: HookInput['tool_input']; updatedPermissions?: RuleUpdate[] }
  | { behavior: 'deny'; message: string }

/** Starts each refusal, by which a transcript's reader tells it from that of the user's other hooks. */
export const REFUSED_IN_INBOX = 'The user said no to this, from the Treeline inbox.'

export interface HookStatus {
  connected: boolean
  /** Claude Code's settings file. */
  file: string
}

export interface HookPreview extends HookStatus {
  /** What connecting would change in the file or, once connected, what disconnecting would. */
  diff: string
}

/** Whether a hook waits, or waited, for the answer to this item. */
export function isFromTerminal({ why }: Item): boolean {
  return why.code === 'terminal.asks' || why.code === 'terminal.asksUnseen'
}

/** When a prompt that the terminal does not show yet goes back to it. */
export function handBackAt({ why, createdAt }: Item): number | undefined {
  return why.code === 'terminal.asksUnseen' ? createdAt + Number(why.values?.count) * 1000 : undefined
}
