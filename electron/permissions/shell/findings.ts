import { isAbsolute } from 'node:path/posix'
import type { Coded } from '#shared/language/coded'
import { spelling } from '../paths/spelling'
import { isKnown, type Arg } from './arg'
import { escapePattern } from './patterns'
import type { Scope } from './scope'
import type { Obstacle, Script } from './script'
import type { Use } from './usage'

/** Where a piece of a script stands. */
export interface Place {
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

// Writing to /dev/stdin is no stream: on Linux it opens anew the file that `<` gave for reading.
const STREAMS = /^\/dev\/(?:null|stdout|stderr|fd\/(?:1|2|63))$/
const INPUT_STREAMS = /^(?:-|\/dev\/(?:zero|u?random|stdin|fd\/\d+))$/

/** Collects what a walk through a script finds, and ends a walk that takes too long. */
export class Findings {
  readonly script: Script
  #steps = 0

  constructor(source: string) {
    this.script = { source, parts: [], accesses: [], chains: [], obstacles: [] }
  }

  spend(steps: number): void {
    this.#steps += steps
    if (this.#steps > MAX_STEPS || this.script.accesses.length > MAX_ACCESSES) throw new TooComplex()
  }

  /** Nested code needs no permission of its own, so nothing in it stands in a rule's way. */
  obstruct({ nested }: Place, kind: Obstacle['kind'], why: Coded): void {
    if (!nested) this.script.obstacles.push({ kind, why })
  }

  doubt(place: Place, kind: Obstacle['kind'], why: Coded): void {
    this.script.doubt ??= why
    this.obstruct(place, kind, why)
  }

  /** Records the access once for each folder that the shell may be in. */
  use({ arg, ...traits }: Use, { scope, nested }: Place): void {
    const isStream = STREAMS.test(arg.text) || (traits.action === 'read' && INPUT_STREAMS.test(arg.text))
    if (arg.text === '' || isStream) return
    // In the gate's own process, this link would lead somewhere else.
    const [own = ''] = /^\/+proc\/+(?:thread-)?self\/+cwd\/*/.exec(arg.text) ?? []
    const text = spelling.fromNative(arg.text)
    const isRelative = own !== '' || !isAbsolute(text)
    const isRespelledGlob = arg.pattern !== undefined && text !== arg.text
    for (const folder of isRelative ? scope.folders.map((each) => `${each}/`) : ['']) {
      const path = folder + text.slice(own.length)
      this.script.accesses.push({
        ...traits,
        path,
        pattern: arg.pattern && escapePattern(folder) + arg.pattern.slice(own.length),
        uncertain: !isKnown(arg) || (isRelative && scope.lost) || isRespelledGlob || !spelling.isPlain(path),
        watched: nested || traits.watched,
      })
    }
    this.spend(0)
  }
}
