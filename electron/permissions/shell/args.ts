import { pathStyle } from '../paths/style'

/** One argument, as far as it can be known before the command runs. */
export interface Arg {
  /** A `prose` argument has an unknown part, but is surely one word and no option of unknown name. */
  kind: 'literal' | 'glob' | 'prose' | 'unknown'
  /** Its value, with what is unknown left as written. */
  text: string
  /** As written, quotes included. */
  source: string
  /** For a glob. */
  pattern?: string
}

export function literal(text: string): Arg {
  return { kind: 'literal', text, source: quote(text) }
}

export function unknown(text: string): Arg {
  return { kind: 'unknown', text, source: text }
}

export function isKnown({ kind }: Arg): boolean {
  return kind === 'literal' || kind === 'glob'
}

/** The text as one shell word. */
export function quote(text: string): string {
  return /^[^\s'"\\$`;&|<>()]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`
}

/** The program that a command runs, however its path and letter case are spelled. */
export function programOf([name]: readonly Arg[]): string {
  return pathStyle.program(name?.text ?? '').toLowerCase()
}

/** A set written as names between spaces, which keeps long tables readable. */
export function setOf(names: string): ReadonlySet<string> {
  return new Set(names.split(/\s+/).filter(Boolean))
}

/** A command's arguments as getopt reads them. Lists of flags are written between spaces. */
export interface Options {
  operands: Arg[]
  given: { flag: string; value?: Arg }[]
  /** Whether any of these flags is given, a long one perhaps abbreviated. */
  has(flags: string): boolean
  hasOnly(flags: string): boolean
  values(flags: string): Arg[]
  /** An abbreviated flag may or may not take the next word, so the operands are not sure. */
  isAmbiguous: boolean
}

/**
 * `valueFlags` take a value; written as `-i?`, only one that is attached. With `inOrder`, the first
 * operand ends the options, as it does for a program that runs another.
 */
export function readOptions(args: readonly Arg[], valueFlags = '', inOrder = false): Options {
  const takesValue = setOf(valueFlags)
  const given: Options['given'] = []
  let operands: Arg[] = []
  const rest = args.values()
  for (const arg of rest) {
    const isOption = /^-./s.test(arg.text)
    if (arg.text === '--' || (inOrder && !isOption))
      operands = [...operands, ...(isOption ? [] : [arg]), ...rest]
    else if (!isOption) operands.push(arg)
    else {
      for (const { flag, attached } of flagsIn(arg.text, takesValue)) {
        const next = attached === undefined && takesValue.has(flag) ? rest.next().value : undefined
        given.push({ flag, value: attached === undefined ? next : tailOf(arg, attached) })
      }
    }
  }
  const isAmong = (flag: string, flags: ReadonlySet<string>): boolean =>
    flags.has(flag) || (!takesValue.has(flag) && abbreviates(flag, flags))
  const among = (flags: string): typeof given => {
    const wanted = setOf(flags)
    return given.filter(({ flag }) => isAmong(flag, wanted))
  }
  return {
    operands,
    given,
    has: (flags) => among(flags).length > 0,
    hasOnly: (flags) => given.every(({ flag }) => flags.split(/\s+/).includes(flag)),
    values: (flags) => among(flags).flatMap(({ value }) => value ?? []),
    isAmbiguous: given.some(({ flag, value }) => !value && abbreviates(flag, takesValue)),
  }
}

/** Real flags that look like the start of another. */
const WHOLE_FLAGS = setOf('--text --ignore --color --files --raw --name --null --filter --exclude-standard')

function abbreviates(flag: string, flags: ReadonlySet<string>): boolean {
  return flag.startsWith('--') && !WHOLE_FLAGS.has(flag) && [...flags].some((each) => each.startsWith(flag))
}

function flagsIn(word: string, takesValue: ReadonlySet<string>): { flag: string; attached?: string }[] {
  const [, long, attached] = /^(--[^=]*)(?:=(.*))?$/s.exec(word) ?? []
  if (long !== undefined) return [{ flag: long, attached }]
  const flags = []
  for (let index = 1; index < word.length; index++) {
    const flag = `-${word.charAt(index)}`
    if (takesValue.has(flag) || takesValue.has(`${flag}?`)) {
      return [...flags, { flag, attached: word.slice(index + 1) || undefined }]
    }
    flags.push({ flag })
  }
  return flags
}

/** The shell matches a glob against the whole word, flag included, so it stays as typed. */
function tailOf(arg: Arg, text: string): Arg {
  return { kind: arg.kind === 'glob' ? 'literal' : arg.kind, text, source: text }
}
