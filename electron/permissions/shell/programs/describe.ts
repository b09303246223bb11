import { programOf, readOptions, setOf, type Arg } from '../args'
import { uses, type ProgramContext, type Usage } from '../usage'
import { isHarmlessSetting } from '../scope'
import { describeFilter, describeFind, describeGrep, describeRipgrep } from './searchers'
import { describeGit } from './git'
import { describeReader } from './readers'
import { describeSed, describeWriter } from './writers'

const TELLS_VERSION = setOf('node npm python python3 pip pip3 ruby cargo rustc gcc clang make java tsc')
/** Only for these does the short form not mean something else, as `python -v` does. */
const SHORT_VERSION = setOf('node:-v npm:-v tsc:-v python:-V python3:-V java:-version')
const RUNS_ANYTHING = setOf('watch setsid ionice flock')
const PACKAGE_MANAGERS = setOf('npm pnpm yarn')

/** What a command does, by the tables of known programs. Any other may do anything. */
export function describeCommand(command: readonly Arg[], setting: ProgramContext): Usage {
  const name = programOf(command)
  const args = command.slice(1)
  const usage = describeKnown(name, args, setting) ?? {
    effect: 'runs',
    uses: uses('mention', args, { needsNoRule: true }),
    exactOnly: RUNS_ANYTHING.has(name) || swapsScriptRunner(name, args),
  }
  // `./ls` may be any program, though it is checked as if it were ls too.
  return command[0]?.text === name ? usage : { ...usage, effect: 'runs' }
}

/** With these flags a package's script is run by another program, so that `npm test` could be any command. */
function swapsScriptRunner(name: string, args: readonly Arg[]): boolean {
  const flag = /^--?(?:config\.)?(?:script-?s|node-?o|userc|globalc|use-yarnrc)/i
  return PACKAGE_MANAGERS.has(name) && args.some(({ text }) => flag.test(text))
}

function describeKnown(name: string, args: readonly Arg[], setting: ProgramContext): Usage | undefined {
  if (isHarmless(name, args)) return { effect: 'reads', uses: [] }
  switch (name) {
    case 'git':
      return describeGit(args, setting)
    case 'grep':
    case 'egrep':
    case 'fgrep':
      return describeGrep(args)
    case 'rg':
      return describeRipgrep(args, setting)
    case 'jq':
    case 'awk':
      return describeFilter(name, args)
    case 'sed':
      return describeSed(args)
    case 'find':
      return describeFind(args)
    case 'source':
    case '.':
      return { effect: 'runs', uses: uses('read', args.slice(0, 1), { needsNoRule: true }) }
    default:
      return describeReader(name, args) ?? describeWriter(name, args)
  }
}

function isHarmless(name: string, args: readonly Arg[]): boolean {
  if (name === 'command') return readOptions(args, '', true).has('-v -V')
  if (name === 'export') {
    return args.length > 0 && args.every(({ text }) => isHarmlessSetting(text.replace(/=.*/s, '')))
  }
  const only = args.length === 1 ? args[0]?.text : undefined
  return only === '--version' ? TELLS_VERSION.has(name) : SHORT_VERSION.has(`${name}:${only ?? ''}`)
}
