import { isAbsolute } from 'node:path/posix'
import type { Coded } from '#shared/language/coded'
import type { Access } from '../access'
import { pathStyle } from '../paths/style'
import { isKnown, type Arg } from './args'
import { escapePattern } from './patterns'
import type { Scope } from './scope'
import type { Usage, Use } from './usage'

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
  hasStdin: boolean
}

/** A reason why the parts may not show all that the script does. */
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

/** The context in which a piece of a script runs. */
export interface ShellContext {
  /** The text that positions in the syntax tree refer to. */
  text: string
  scope: Scope
  /** Inside code that another command runs, such as the text of `sh -c`. */
  nested: boolean
  /** Its standard input, if that is a pipe or a here-document. */
  input?: Arg
}

export class TooComplex extends Error {}

/** Loops are unrolled and text is parsed again, so the work needs a bound of its own. */
const MAX_STEPS = 20_000
const MAX_ACCESSES = 5_000

// /dev/stdin is a stream only for reading. On Linux, writing to it writes the file that `<` named.
const STREAMS = /^\/dev\/(?:null|stdout|stderr|fd\/(?:1|2|63))$/
const INPUT_STREAMS = /^(?:-|\/dev\/(?:zero|u?random|stdin|fd\/\d+))$/

/** Collects what a walk through a script finds, and ends a walk that takes too long. */
export class ScriptBuilder {
  readonly script: Script
  #steps = 0

  constructor(source: string) {
    this.script = { source, parts: [], accesses: [], chains: [], obstacles: [] }
  }

  spend(steps: number): void {
    this.#steps += steps
    if (this.#steps > MAX_STEPS || this.script.accesses.length > MAX_ACCESSES) throw new TooComplex()
  }

  /** Ignored in nested code, since the allow rule for the outer command covers that. */
  obstruct({ nested }: ShellContext, kind: Obstacle['kind'], why: Coded): void {
    if (!nested) this.script.obstacles.push({ kind, why })
  }

  doubt(context: ShellContext, kind: Obstacle['kind'], why: Coded): void {
    this.script.doubt ??= why
    this.obstruct(context, kind, why)
  }

  /** Records the access once for each folder that the shell may be in. */
  use({ arg, ...traits }: Use, { scope, nested }: ShellContext): void {
    const isStream = STREAMS.test(arg.text) || (traits.action === 'read' && INPUT_STREAMS.test(arg.text))
    if (arg.text === '' || isStream) return
    // In the gate's own process, this link would lead somewhere else.
    const [own = ''] = /^\/+proc\/+(?:thread-)?self\/+cwd\/*/.exec(arg.text) ?? []
    const text = pathStyle.fromNative(arg.text)
    const isRelative = own !== '' || !isAbsolute(text)
    const isRespelledGlob = arg.pattern !== undefined && text !== arg.text
    for (const folder of isRelative ? scope.folders.map((each) => `${each}/`) : ['']) {
      const path = folder + text.slice(own.length)
      this.script.accesses.push({
        ...traits,
        path,
        pattern: arg.pattern && escapePattern(folder) + arg.pattern.slice(own.length),
        uncertain: !isKnown(arg) || (isRelative && scope.lost) || isRespelledGlob || !pathStyle.isPlain(path),
        needsNoRule: nested || traits.needsNoRule,
      })
    }
    this.spend(0)
  }
}
