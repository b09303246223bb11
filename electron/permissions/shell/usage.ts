import { coded, type Coded } from '#shared/language/coded'
import type { Access, GitReach } from '../access'
import type { Arg } from './args'

/** An access whose path is still an argument. */
export type Use = Omit<Access, 'path' | 'pattern' | 'uncertain'> & { arg: Arg }

/** What a program does with its arguments. */
export interface Usage {
  /** `edits` changes only the files in `uses`; `runs` may do anything. */
  effect: 'reads' | 'edits' | 'runs'
  uses: Use[]
  /** Why it needs a rule although it only reads. */
  caveat?: Coded
  /** No wildcard rule allows it. */
  exactOnly?: boolean
  /** For git: it may move branches, and add these of the untracked files. */
  changesRepository?: Pick<GitReach, 'untracked'>
}

/** Where a program runs. */
export interface ProgramContext {
  /** Its standard input is a pipe or a here-document. */
  hasStdin: boolean
  /** Whether a folder, given as to `cd`, is surely the agent's own. */
  isOwnFolder: (folder: Arg) => boolean
}

export function uses(action: Use['action'], args: readonly Arg[], traits: Partial<Use> = {}): Use[] {
  return args.map((arg) => ({ action, arg, ...traits }))
}

/** Whether an argument may turn into an option, as `*` does beside a file named `-delete`. */
export function mayHideOption(args: readonly Arg[]): boolean {
  return args.some(
    ({ kind, text }) => kind === 'unknown' || (kind === 'glob' && /^(?:[*?[]|-[^=]*$)/.test(text)),
  )
}

/** For a program with flags that write or run: a glob could expand to one, so it then needs a rule. */
export function unlessGlobbed(usage: Usage, args: readonly Arg[]): Usage {
  if (mayHideOption(args)) return { ...usage, effect: 'runs' }
  return args.some(({ kind }) => kind === 'glob') ? { caveat: coded('shell.glob'), ...usage } : usage
}
