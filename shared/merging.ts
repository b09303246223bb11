import { z } from 'zod'
import type { AgentId, SessionId } from './ids'
import { coded, firstFew, joined, type Coded } from './language/coded'
import type { WorktreeOutcome } from './review'
import { atMost, because } from './validation'

export const MAX_CHECK_OUTPUT_CHARS = 20_000
const MAX_TYPED_CHARS = 20_000

const typedText = (empty: 'merge.noMessage' | 'check.empty'): z.ZodString =>
  z
    .string()
    .trim()
    .refine(Boolean, because(empty))
    .refine((text) => atMost(MAX_TYPED_CHARS)(text) && !text.includes('\0'), because('merge.badText'))

export const checkCommandSchema = typedText('check.empty')

export const mergeChoicesSchema = z.object({
  /** One commit in place of the worktree's own. */
  squash: z.boolean().default(false),
  /** For the commits that the merge makes. By default, the session's title. */
  message: typedText('merge.noMessage').optional(),
  /** A local branch. By default, the one that the worktree was started from, or else the main checkout's. */
  target: z.string().trim().optional(),
  /** By default, the project's. Null runs none. */
  check: checkCommandSchema.nullable().optional(),
  /** Ends the background commands in the worktree, which would otherwise refuse the merge. */
  stopCommands: z.boolean().default(false),
})
export type MergeChoices = z.infer<typeof mergeChoicesSchema>

const MERGE_OUTCOMES = ['merged', 'conflict', 'check-failed', 'refused'] as const
export type MergeOutcome = (typeof MERGE_OUTCOMES)[number]

/** While it is `fixing`, its agent works on what stopped it. It is then queued again. */
export type MergeState = 'queued' | 'preparing' | 'checking' | 'fixing' | MergeOutcome

/** A worktree's entry in the merge queue. One that has ended stays until it is dismissed or its agent resumes. */
export interface Merge {
  /** Lower goes first. */
  position: number
  state: MergeState
  /** How it ended. */
  why: Coded | null
  /** Whether the agent can be asked to fix what stopped it. */
  canFix: boolean
  /** A check or a hook has printed something, which `merges.output` gives. */
  hasOutput: boolean
}

export interface MergeResult {
  sessionId: SessionId
  agentId: AgentId
  outcome: MergeOutcome
  /** In English, with the output of a check or a hook that failed. */
  detail: string
}

/** What a merge of one worktree would go by. */
export interface MergeDefaults {
  /** The local branches that it could go into, latest first. */
  branches: string[]
  target: string | null
  /** Commits that the worktree started with and that target lacks. A merge brings them too. */
  inheritedCommits: number
  message: string
  /** The background commands that run in the worktree. */
  commands: string[]
  check: string | null
  /** The project's check, where that waits for the folder to be trusted. */
  untrustedCheck: { command: string; folder: string } | null
}

export interface CheckResult {
  command: string
  passed: boolean
  /** Why it did not pass. */
  why: Coded | null
  /** The last `MAX_CHECK_OUTPUT_CHARS`. */
  output: string
  durationMs: number
}

export function isOutcome(state: MergeState): state is MergeOutcome {
  return MERGE_OUTCOMES.some((outcome) => outcome === state)
}

/** What became of the work, as the user reads it or as its agent is told. */
export function describeOutcome(outcome: WorktreeOutcome, reader: 'user' | 'agent' = 'user'): Coded {
  const { ignored } = outcome
  return joined([
    describeAction(outcome, reader === 'agent'),
    ...(ignored
      ? [coded('outcome.setAside', { folder: ignored.folder, paths: firstFew(ignored.paths) })]
      : []),
  ])
}

function describeAction(outcome: WorktreeOutcome, isTold: boolean): Coded {
  switch (outcome.action) {
    case 'merge': {
      const values = { target: outcome.target, commit: outcome.commit.slice(0, 8) }
      return coded(isTold ? 'told.merge' : 'outcome.merge', values)
    }
    case 'keep':
      return coded(isTold ? 'told.keep' : 'outcome.keep', { branch: outcome.branch })
    case 'discard':
      return coded(isTold ? 'told.discard' : 'outcome.discard', { ref: outcome.ref })
  }
}
