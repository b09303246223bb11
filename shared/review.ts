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

export interface ListedFile extends ChangedFile {
  /** Changes whenever the file does. */
  version: string
  /** Someone else has changed it too, or may have. */
  isShared?: true
}

export interface WorktreeStanding {
  branch: string
  /** The branch that a merge goes into by default. Null if the user must choose one. */
  target: string | null
  /** Files and folders that git ignores, and so are in no commit. */
  ignored: string[]
  /** Treeline did not make it. Its work can be merged, but it is never removed. */
  isForeign: boolean
}

/** The size of the work in a worktree. */
export interface WorkSummary {
  files: number
  added: number
  removed: number
}

/** The files that git ignored in a removed worktree, and where they stay until its session is deleted. */
export interface SetAside {
  folder: string
  /** From `folder`. A folder ends in a slash. */
  paths: string[]
}

/** What became of a worktree's work. */
export type WorktreeOutcome = (
  | { action: 'merge'; target: string; commit: string }
  | { action: 'keep'; branch: string }
  | { action: 'discard'; ref: string }
) & {
  /** The refs of work that was not in the worktree's files, such as a version that was only staged. */
  saved?: string[]
  ignored?: SetAside
}

export interface ChangeList {
  kind: 'files'
  folder: string
  /** The first `MAX_LISTED_FILES`. */
  files: ListedFile[]
  total: number
  worktree: WorktreeStanding | null
  /**
   * The session's first checkpoint has this folder, so a file can be reverted. Outside a worktree, the files are
   * then those that the session has changed, and otherwise those that differ from the last commit.
   */
  hasCheckpoint: boolean
  /** The work is on a branch that a pull request could come from. */
  hasOwnBranch: boolean
}

export type Changes =
  | ChangeList
  | { kind: 'no-repository'; folder: string }
  /** The worktree is being made or removed. */
  | { kind: 'pending' }
  /** The worktree is gone. Without an outcome, it held no work or was deleted by hand. */
  | { kind: 'removed'; outcome: WorktreeOutcome | null }
