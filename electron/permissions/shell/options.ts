import { setOf, type Arg } from './arg'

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
