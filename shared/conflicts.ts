import type { AgentId, SessionId } from './ids'
import { coded, firstFew, type Coded, type Value } from './language/coded'

/** What stands in the way of merging a worktree, as its files are now. */
export interface Conflict {
  with: SessionId | 'target'
  /** The other side's branch. */
  branch: string
  /** The other worktree and its agent, unless the conflict is with the target. */
  other?: { agentId: AgentId; folder: string }
  /** The first `MAX_LISTED_FILES`, from the top of the checkout. */
  paths: string[]
  total: number
  /** Set once the agents were told, until it spreads to another file. */
  told?: Delivery[]
}

/** Who got the message about an agent's conflict: itself, an agent above it, or nobody. */
export interface Delivery {
  agentId: AgentId
  to: AgentId | null
}

/** The work in a checkout as one patch, which `git apply` takes on `base`. */
export interface Patch {
  /** A commit's id. */
  base: string
  /** Null on none. */
  branch: string | null
  files: { path: string; oldPath?: string; added: number; removed: number; binary?: true }[]
  conflicts: Conflict[]
  /** The patch's bytes, since a file can be in any encoding. */
  base64: string
}

const NAMED_FILES = 30

/** Tells the conflicts of one worktree apart. */
export function sideOf({ other }: Conflict): string {
  return other?.folder ?? 'target'
}

export function filesOf({ paths, total }: Conflict, max: number): Value {
  return firstFew(paths, max, total)
}

/** What an agent is told about a conflict of the worktree in `folder`. `name` is what the other agent is called. */
export function warningOf(conflict: Conflict, folder: string, name: string): Coded {
  const { branch, other } = conflict
  const paths = filesOf(conflict, NAMED_FILES)
  return other
    ? coded('conflict.withWorktree', { folder, name, branch, otherFolder: other.folder, paths })
    : coded('conflict.withTarget', { folder, branch, paths })
}
