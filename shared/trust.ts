export const GRANT_KINDS = [
  'hook',
  'server',
  'command',
  'callback',
  'setup',
  'check',
  'variable',
  'rule',
  'mode',
  'folder',
  'sandbox',
  'plugin',
  'hooks-off',
  'import',
  'link',
  'memory',
  'agent-file',
] as const
export type GrantKind = (typeof GRANT_KINDS)[number]

/** One thing in a project's file that takes effect only once the folder is trusted. */
export interface Grant {
  kind: GrantKind
  /** The command line, rule, variable or path itself. */
  text: string
  /** From the top of the project, if it lies inside. */
  file: string
}

/** What trusting a folder would do. */
export interface TrustReview {
  /** The real path of the folder that was asked about. */
  path: string
  /** What is trusted, with everything below it: the whole repository, if `path` is in one. */
  folder: string
  trusted: boolean
  /** Of the folder and of those below it, in the order of `GRANT_KINDS`. */
  grants: Grant[]
  /** There were too many folders below to look into them all. */
  isPartial: boolean
  /** Stands for all of this. Sent back as `shown`, it keeps anything else from being trusted. */
  digest: string
}
