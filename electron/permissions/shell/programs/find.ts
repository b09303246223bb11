import { EVERY_FILE } from '../../access'
import { literal, setOf, unknown, type Arg } from '../arg'
import { uses, wary, type Usage } from '../usage'

const RUNS = setOf('-exec -execdir -ok -okdir')
const WRITES = setOf('-fprint -fprint0 -fprintf -fls')

export function describeFind(args: readonly Arg[]): Usage {
  const roots = rootsOf(args)
  const has = (flags: ReadonlySet<string>): boolean => args.some(({ text }) => flags.has(text))
  const deletes = has(setOf('-delete'))
  const exactOnly = deletes || has(RUNS) || has(WRITES) || has(setOf('-files0-from'))
  const written = args.filter((_, index) => WRITES.has(args[index - 1]?.text ?? ''))
  const usage: Usage = {
    effect: exactOnly ? 'runs' : 'reads',
    exactOnly,
    uses: [
      ...(deletes ? uses('write', roots, { implied: true, below: EVERY_FILE }) : uses('list', roots)),
      ...uses('write', written, { implied: true }),
    ],
  }
  return wary(usage, args)
}

function rootsOf(args: readonly Arg[]): Arg[] {
  const rest = args.filter(({ text }) => !/^-(?:[HLPEXdsxfD]+|O\d|-)$/.test(text))
  const end = rest.findIndex(({ text }) => /^(?:-.|[(!]$)/.test(text))
  const roots = end === -1 ? rest : rest.slice(0, end)
  return roots.length > 0 ? roots : [literal('.')]
}

/** The commands of `-exec` and its like. */
export function commandsOfFind(args: readonly Arg[]): Arg[][] {
  const commands: Arg[][] = []
  let command: Arg[] | undefined
  for (const arg of args) {
    const ends = arg.text === ';' || (arg.text === '+' && command?.at(-1)?.text === '{}')
    if (!command && RUNS.has(arg.text)) commands.push((command = []))
    else if (ends) command = undefined
    else command?.push(arg.text.includes('{}') ? unknown(arg.text) : arg)
  }
  return commands
}
