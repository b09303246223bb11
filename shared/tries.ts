import type { SessionId } from './ids'
import type { Coded } from './language/coded'
import type { CheckResult, MergeResult } from './merging'
import type { ListedFile, WorkSummary, WorktreeOutcome } from './review'
import type { Session } from './sessions'

/** One try, as it is set beside the others of its group. */
export interface ComparedTry {
  session: Session
  /** Why its lead failed or was stopped, where the words are Treeline's. */
  why: Coded | null
  /** The time in which an agent was on the model or a tool. Waiting for the user does not count. */
  workMs: number
  /** An agent or a background command still runs. */
  isBusy: boolean
  hasWorktree: boolean
  /** Null if it has changed nothing, or its worktree is gone. */
  work: WorkSummary | null
  files: ListedFile[]
  /** Why its changes could not be read. */
  fault: Coded | null
  /** The last one, unless the agent has worked since. */
  check: CheckResult | null
  /** What became of its work. */
  outcome: WorktreeOutcome | null
}

/** How the chosen try's merge ended. Unless it is `merged`, the others are untouched. */
export interface PickResult extends MergeResult {
  why: Coded
  discarded: { sessionId: SessionId; ref: string }[]
  /** The tries that could not be discarded, and still have their worktrees. */
  left: { sessionId: SessionId; why: Coded; reason: string }[]
}

export function canBeChecked({ session, work }: ComparedTry): boolean {
  return work !== null && !session.running
}
