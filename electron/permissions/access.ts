/** One thing that a call does to one path. */
export interface Access {
  /**
   * `list` sees names and sizes, `enter` makes a folder the current one, and `mention` is an
   * argument of an unknown program, which may not be a path at all.
   */
  action: 'read' | 'list' | 'enter' | 'write' | 'mention'
  /** Absolute but not normalised: after a link, `..` leads somewhere else than it seems to. */
  path: string
  /** The path as a shell glob with its literal characters escaped, if it is one. */
  pattern?: string
  /** The path is a best guess: some of it is known only when the command runs. */
  uncertain?: boolean
  /** It reaches the files below a folder: those that `rg --files` lists with these flags. */
  below?: readonly string[]
  /** It reaches these files of the repository that the folder is in. */
  git?: GitReach
  /** If the path is a folder, the access is to this name in it, as for the target of `cp`. */
  child?: string
  removes?: boolean
  makesFolder?: boolean
  /** A write that its command's own permission covers, within the working folders. */
  implied?: boolean
  /** Deny and ask rules apply to it, but it needs no allow rule. */
  needsNoRule?: boolean
}

/** The files of a repository whose text a git command may print. */
export interface GitReach {
  /**
   * Those in the index and in the `trees` of the revisions, those changed by the `commits` themselves or by their
   * `history`, or `all` that the repository has ever held.
   */
  depth: 'trees' | 'commits' | 'history' | 'all'
  /** Revisions and then paths, which only git can tell apart. */
  operands: readonly string[]
  /** What follows `--`. */
  pathspecs: readonly string[]
  /** How many commits of the history. */
  count?: number
  /** The paths among the operands may not be limits. */
  ignoresPaths?: boolean
  /** It prints no patch, but would print a file that an operand stands for. */
  blobsOnly?: boolean
  /** The files that another part of the command may add first. */
  untracked?: 'unignored' | 'all'
}

/** The flags for `below` that leave nothing out. */
export const EVERY_FILE = ['--hidden', '--no-ignore'] as const

export const MAX_PATH_LENGTH = 4096
