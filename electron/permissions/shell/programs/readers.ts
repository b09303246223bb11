import { EVERY_FILE } from '../../access'
import { readOptions, setOf, type Arg, type Options } from '../args'
import { mayHideOption, unlessGlobbed, uses, type Usage } from '../usage'

/** A program that only reads, unless given certain flags. Lists of flags are written between spaces. */
interface Reader {
  /** What it does to its operands, if they are paths. */
  operands?: 'read' | 'list'
  /** Flags with a value that is no path. A wrong entry would hide an operand from the gate. */
  values?: string
  /** Flags whose value is a file that it reads. */
  inputs?: string
  /** Flags whose value is a file that it writes. */
  outputs?: string
  /** Other flags that write or run a program. */
  unsafe?: string
  /** Flags that make it open files named in another file. */
  indirect?: string
  /** Its second operand is a file that it writes. */
  writesSecond?: boolean
  isSafe?: (options: Options) => boolean
}

const READS: Reader = { operands: 'read' }
const CHECKSUM: Reader = { operands: 'read', indirect: '-c --check' }

const READERS = new Map<string, Reader>([
  ...each('cat tac rev nl comm cmp fold expand od hexdump strings cksum head tail', READS),
  ...each('md5sum sha1sum sha256sum sha512sum shasum', CHECKSUM),
  ...each('readlink realpath df', { operands: 'list' }),
  ...each('echo pwd true false : sleep seq basename dirname which type tr exit', {}),
  ...each('whoami id uname nproc uptime', {}),
  ...each('test [', { unsafe: '-v -R' }),
  ['printf', { unsafe: '-v', isSafe: ({ operands }) => operands.every(setsNoVariable) }],
  ['set', { values: '-o', isSafe: isStrictModeOnly }],
  ['hostname', { isSafe: (options) => options.operands.length === 0 && options.hasOnly('-s -f') }],
  ['ls', { operands: 'list' }],
  ['stat', { operands: 'list', values: '-c --format --printf' }],
  ['du', { operands: 'list', inputs: '-X --exclude-from', indirect: '--files0-from' }],
  ['wc', { operands: 'list', indirect: '--files0-from' }],
  [
    'tree',
    { operands: 'list', values: '-L -I -P', outputs: '-o', unsafe: '-R --fromfile --hintro --houtro' },
  ],
  ['file', { operands: 'list', inputs: '-m --magic-file', unsafe: '-C --compile -f --files-from' }],
  ['cut', { operands: 'read', values: '-d --delimiter -f -c -b' }],
  ['paste', { operands: 'read', values: '-d --delimiters' }],
  ['column', { operands: 'read', values: '-s' }],
  ['base64', { operands: 'read', outputs: '-o --output', unsafe: '--input' }],
  ['uniq', { operands: 'read', values: '-f -s -w', writesSecond: true }],
  ['xxd', { operands: 'read', values: '-c -g -l -s', writesSecond: true }],
  ['diff', { operands: 'read', values: '-x -I -L', inputs: '-X --exclude-from --from-file --to-file' }],
  [
    'sort',
    {
      operands: 'read',
      values: '-k --key -t --field-separator -S',
      inputs: '--random-source',
      outputs: '-o --output',
      unsafe: '--compress-program --files0-from -T --temporary-directory',
    },
  ],
  [
    'date',
    {
      values: '-d --date -I? -v',
      inputs: '-f --file -r --reference',
      unsafe: '-s --set',
      isSafe: ({ operands }) => operands.every(({ text }) => text.startsWith('+')),
    },
  ],
])

function each(names: string, reader: Reader): [string, Reader][] {
  return [...setOf(names)].map((name) => [name, reader])
}

/** `%n` in a format assigns to the variable that an argument names. */
function setsNoVariable({ kind, text }: Arg): boolean {
  return kind === 'literal' && !/%[^a-zA-Z%]*[hjlLtz]*n/.test(text)
}

function isStrictModeOnly(options: Options): boolean {
  const names = options.values('-o').map(({ text }) => text)
  return (
    options.operands.length === 0 &&
    options.has('-e -u -x -o') &&
    options.hasOnly('-e -u -x -o') &&
    names.every((name) => /^(?:errexit|nounset|pipefail|xtrace)$/.test(name))
  )
}

export function describeReader(name: string, args: readonly Arg[]): Usage | undefined {
  const reader = READERS.get(name)
  if (!reader) return undefined
  const { values = '', inputs = '', outputs = '', unsafe = '', indirect = '', writesSecond, isSafe } = reader
  // What follows printf's format is only data.
  const own = name === 'printf' ? args.slice(0, args[0]?.text === '--' ? 2 : 1) : args
  const options = readOptions(own, `${values} ${inputs} ${outputs}`)
  const { operands } = options
  const seconds = writesSecond ? operands.filter(({ kind }, index) => index > 0 || kind === 'glob') : []
  const written = [...options.values(outputs), ...seconds]
  const canHarm = outputs !== '' || unsafe !== '' || isSafe !== undefined || writesSecond
  const isReadOnly =
    written.length === 0 &&
    !options.has(`${unsafe} ${indirect}`) &&
    !options.isAmbiguous &&
    isSafe?.(options) !== false &&
    !(canHarm && mayHideOption(own))
  const reach = name === 'diff' ? { below: [...EVERY_FILE, '--follow'] } : {}
  const usage: Usage = {
    effect: isReadOnly ? 'reads' : 'runs',
    uses: [
      ...(reader.operands
        ? uses(reader.operands, operands, reach)
        : uses(
            'list',
            args.filter(({ kind }) => kind === 'glob'),
          )),
      ...uses('read', options.values(inputs), reach),
      ...uses('write', written, { implied: true }),
    ],
  }
  return name === 'sort' ? unlessGlobbed(usage, args) : usage
}
