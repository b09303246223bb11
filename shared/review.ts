import { z } from 'zod'

export const MAX_LISTED_FILES = 500
export const MAX_DIFF_LINES = 3000
export const MAX_DIFF_MEGABYTES = 1

export interface ChangedFile {
  /** From the top of the checkout. */
  path: string
  /** Where a renamed file was. */
  oldPath?: string
  status: 'added' | 'modified' | 'deleted' | 'renamed'
  /** Null for a file that is binary, or over `MAX_DIFF_MEGABYTES`. */
  lines: { added: number; removed: number } | null
}

export interface WorktreeStanding {
  branch: string
  /** The branch of the main checkout, which a merge goes into. Null if it is on none. */
  target: string | null
  /** Commits that the worktree started with and the target lacks. A merge brings them too. */
  inheritedCommits: number
  /** Files and folders that git ignores, and so go with the worktree's folder. */
  ignored: string[]
}

/** The size of the work in a worktree. */
export interface WorkSummary {
  files: number
  added: number
  removed: number
}

/** What became of a worktree's work. */
export type WorktreeOutcome = (
  | { action: 'merge'; target: string; commit: string }
  | { action: 'keep'; branch: string }
  | { action: 'discard'; ref: string }
) & {
  /** The refs of work that was not in the worktree's files, such as a version that was only staged. */
  saved?: string[]
}

export interface ChangeList {
  kind: 'files'
  folder: string
  /** The first `MAX_LISTED_FILES`. */
  files: ChangedFile[]
  total: number
  /** Null outside a worktree, where the files are those that differ from the last commit. */
  worktree: WorktreeStanding | null
}

export type Changes =
  | ChangeList
  | { kind: 'no-repository'; folder: string }
  /** The worktree is being made or removed. */
  | { kind: 'pending' }
  /** The worktree is gone. Without an outcome, it held no work or was deleted by hand. */
  | { kind: 'removed'; outcome: WorktreeOutcome | null }

const id = z.string().trim().min(1, 'The id is empty.')
const path = z.string().min(1, 'The path is empty.')

export const REVIEW_QUERIES = {
  /** Of the worktree that the agent works in, or else of its checkout. */
  'changes.list': z.object({ id }),
  'changes.diff': z.object({ id, path, oldPath: path.optional() }),
  /** Whether a running session works in the repository of this folder, and a worktree could be made there. */
  'folders.busy': z.object({ path }),
}

export const REVIEW_COMMANDS = {
  /** Puts the work away and removes the folder. A merge is refused if the main checkout is not on `target`. */
  'worktrees.finish': z.object({
    id,
    action: z.enum(['merge', 'keep', 'discard'], { error: 'The action must be merge, keep or discard.' }),
    target: z.string().optional(),
  }),
  /** Stops the git work on the agent's worktree, and answers once that is finished or undone. */
  'worktrees.cancel': z.object({ id }),
}

export interface ReviewResults {
  'changes.list': Changes
  /** A unified diff, or null if it has more than `MAX_DIFF_LINES` lines. */
  'changes.diff': string | null
  'folders.busy': boolean
  'worktrees.finish': WorktreeOutcome
  'worktrees.cancel': null
}
