import type { Coded } from '#shared/language/coded'
import type { Access } from '../access'
import type { Arg } from './arg'
import type { Usage } from './usage'

/** One simple command of a script. */
export interface Part extends Omit<Usage, 'uses'> {
  /** As written, redirects included. */
  source: string
  /** The command without harmless wrappers and settings. */
  command: readonly Arg[]
  /** The spellings that an allow rule may match. */
  allowable: readonly string[]
  /** The spellings that a deny or ask rule may match. */
  deniable: readonly string[]
  /** If it has an argument of unknown value, the spellings of what comes before that. */
  knownStarts: readonly string[]
  /** It is run by another part, as under `sudo`, and needs no permission besides that part's. */
  nested: boolean
  /** Its standard input is a pipe or a here-document. */
  fed: boolean
}

/** Something that keeps the parts from telling the whole story. */
export interface Obstacle {
  /**
   * From mild to grave: a `value` is unknown, the shell may run hidden `code`, or the text is
   * `unreadable`. A rule for the exact command overcomes the first two.
   */
  kind: 'value' | 'code' | 'unreadable'
  /** A clause such as "it does not parse". */
  why: Coded
}

/** What a shell command would do, as far as its text tells. */
export interface Script {
  source: string
  parts: Part[]
  accesses: Access[]
  /** Its pipelines and lists, with one space around each operator. */
  chains: string[]
  obstacles: Obstacle[]
  /** Why it may run a command that is not among the parts. */
  doubt?: Coded
  /** It is too large to follow to its end, so it may do anything at all. */
  unfinished?: boolean
}
