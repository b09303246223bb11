import { isKnown, literal, programOf, readOptions, setOf, unknown, type Arg, type Options } from './args'
import { commandsOfFind } from './programs/searchers'

/** A program that runs the command in its operands. */
interface Wrapper {
  /** Flags that take a value. */
  values?: string
  /** How many operands of its own come before the command. */
  skips?: number
  /** Set if allow rules see through it: the flags that it may have and still change nothing that matters. */
  harmlessFlags?: string
}

const TIMEOUT = '-k --kill-after -s --signal'
const STDBUF = '-i -o -e --input --output --error'

const WRAPPERS = new Map<string, Wrapper>([
  ['timeout', { values: TIMEOUT, skips: 1, harmlessFlags: `${TIMEOUT} --foreground --preserve-status -v` }],
  ['gtimeout', { values: TIMEOUT, skips: 1 }],
  ['time', { values: '-o --output -f --format', harmlessFlags: '-p' }],
  ['nice', { values: '-n --adjustment', harmlessFlags: '-n --adjustment -0 -1 -2 -3 -4 -5 -6 -7 -8 -9' }],
  ['stdbuf', { values: STDBUF, harmlessFlags: STDBUF }],
  ['nohup', { harmlessFlags: '' }],
  ['command', { harmlessFlags: '-p' }],
  ['builtin', { harmlessFlags: '' }],
  ['noglob', { harmlessFlags: '' }],
  [
    'xargs',
    {
      values:
        '-a -d -E -I -J -L -n -P -s -i? -l? -e? --arg-file --delimiter --max-args --max-procs --max-chars',
      harmlessFlags: '',
    },
  ],
  ['env', { values: '-u --unset -C --chdir -S --split-string -P -a --argv0' }],
  ['sudo', { values: '-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir' }],
  ['doas', { values: '-u -C' }],
  ['exec', { values: '-a' }],
  ['ionice', { values: '-c -n --class --classdata' }],
  ['flock', { values: '-w -E --timeout --wait --conflict-exit-code', skips: 1 }],
  ['strace', { values: '-o -e -p -s' }],
  ['caffeinate', { values: '-t -w' }],
  ...['chroot', 'chrt', 'taskset'].map((name): [string, Wrapper] => [name, { skips: 1 }]),
  ...['setsid', 'busybox', 'unbuffer'].map((name): [string, Wrapper] => [name, {}]),
])

/** Stands for the arguments that xargs adds. */
export const FROM_INPUT = unknown('…')
/** Stands for input that is a list of files, from a command whose own paths are checked. */
export const FILE_NAMES = unknown('')

export interface Wrapped {
  command: Arg[]
  /** Whether allow rules see through the wrapper. Deny and ask rules always do. */
  isTransparent: boolean
  assignments: Arg[]
  folder?: Arg
}

/** The commands that this one runs, as `sudo`, `timeout` and `find -exec` do. */
export function wrappedCommands(outer: readonly Arg[]): Wrapped[] {
  const name = programOf(outer)
  if (name === 'find') {
    return commandsOfFind(outer).map((command) => ({ command, isTransparent: false, assignments: [] }))
  }
  const wrapper = WRAPPERS.get(name)
  if (!wrapper) return []
  const options = readOptions(outer.slice(1), wrapper.values, true)
  const rest = options.operands.slice(wrapper.skips)
  const start = rest.findIndex(({ text }) => !/^(?:\w+=|-$)/.test(text))
  if (start === -1 || (name === 'command' && options.has('-v -V'))) return []
  const command = rest.slice(start)
  const isTransparent =
    start === 0 &&
    outer[0]?.text === name &&
    wrapper.harmlessFlags !== undefined &&
    options.hasOnly(wrapper.harmlessFlags) &&
    outer.slice(0, -command.length).every(({ kind }) => kind === 'literal')
  return [
    {
      command: name === 'xargs' ? withInput(command, options) : command,
      isTransparent,
      assignments: rest.slice(0, start),
      folder: options.values(name === 'env' ? '-C --chdir' : '-D --chdir').at(-1),
    },
  ]
}

function withInput(command: readonly Arg[], options: Options): Arg[] {
  if (!options.has('-I -J -i --replace')) return [...command, FROM_INPUT]
  const mark = options.values('-I -J -i --replace').at(-1)?.text ?? '{}'
  return command.map((arg) => (arg.text.includes(mark) ? unknown(arg.text) : arg))
}

const SHELLS = setOf('sh bash zsh dash ksh ash fish')

/** The shell code that a command is given as text, as `sh -c` and `eval` are. `input` is its standard input. */
export function embeddedCode(command: readonly Arg[], input: Arg | undefined): Arg[] {
  const name = programOf(command)
  const args = command.slice(1)
  if (SHELLS.has(name)) {
    const dashed = args.map((arg) => ({ ...arg, text: arg.text.replace(/^\+(?=\w+$)/, '-') }))
    const options = readOptions(dashed, '-o -O --rcfile --init-file', true)
    if (options.has('-c')) return options.operands.slice(0, 1)
    return scriptCode(options.has('-s') ? undefined : options.operands[0], input)
  }
  switch (name) {
    case 'source':
    case '.':
      return scriptCode(args[0], input)
    case 'eval':
      return [joined(args[0]?.text === '--' ? args.slice(1) : args)]
    case 'watch':
      return [joined(readOptions(args, '-n --interval', true).operands)]
    case 'trap':
      return readOptions(args, '', true).operands.slice(0, 1)
    case 'alias':
      return args.map((arg) => ({ ...arg, text: arg.text.replace(/^[^=]*=?/, '') }))
    case 'su':
    case 'script':
    case 'flock':
      return readOptions(args, '-c --command').values('-c --command')
    case 'env': {
      const options = readOptions(args, WRAPPERS.get(name)?.values, true)
      return options
        .values('-S --split-string')
        .map((text) => joined([literal('env'), text, ...options.operands]))
    }
    default:
      return []
  }
}

/** A script in a file counts as an ordinary program. One that is piped in counts as embedded code. */
function scriptCode(file: Arg | undefined, input: Arg | undefined): Arg[] {
  if (!file || /^(?:-|\/dev\/stdin)$/.test(file.text)) return input ? [input] : []
  return file.text.startsWith('/dev/fd/') || !isKnown(file) ? [unknown('')] : []
}

function joined(args: readonly Arg[]): Arg {
  const text = args.map((arg) => arg.text).join(' ')
  return args.every(({ kind }) => kind === 'literal') ? literal(text) : unknown(text)
}
