import type { Coded } from './language/coded'

export const PERMISSION_MODES = [
  'default',
  'acceptEdits',
  'plan',
  'auto',
  'dontAsk',
  'bypassPermissions',
] as const
export type PermissionMode = (typeof PERMISSION_MODES)[number]

/** Strongest first. */
export const VERDICTS = ['deny', 'ask', 'allow'] as const
export type Verdict = (typeof VERDICTS)[number]

/** One permission rule as someone wrote it, such as `Bash(npm test *)`. */
export interface Rule {
  verdict: Verdict
  text: string
  /** Where it was written, for explanations: a file's path or `--allowedTools`. */
  source: string
  /** The folder that a path pattern with one leading slash starts from. */
  root: string
}

export const DENIAL_CAUSES = ['background', 'rule', 'hook', 'classifier', 'mode', 'sandbox', 'user'] as const
export type DenialCause = (typeof DENIAL_CAUSES)[number]

export type Decision =
  | { decision: 'allow'; why: Coded }
  | {
      decision: 'ask'
      why: Coded
      /** Allow rules that would let this call run, and nothing more harmful. Empty when no rule can. */
      grants: string[]
    }
  | {
      decision: 'deny'
      why: Coded
      cause: DenialCause
      /** As for `ask`, on a call that would have prompted. */
      grants?: string[]
    }
