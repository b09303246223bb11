import { coded } from '#shared/language/coded'
import { spelling } from '../paths/spelling'
import { literal, programOf, setOf, unknown, type Arg } from './arg'
import { TooComplex, type Findings, type Place } from './findings'
import { readOptions } from './options'
import { describeCommand } from './programs/describe'
import { always, enter, forget, lookUp, merge, type Outcome, type Scope } from './scope'
import { spellingsOf } from './spellings'
import { uses, type Usage, type Use } from './usage'
import { isHarmlessSetting } from './variables'
import { embeddedCode, FILE_NAMES, FROM_INPUT, wrappedCommands } from './wrappers'

/** A simple command with its words expanded. */
export interface Invocation {
  source: string
  assignments: readonly Arg[]
  command: readonly Arg[]
  /** Its standard input, if that is a pipe or a here-document. */
  input?: Arg
}

/** What following a command needs from the walk that it is part of. */
export interface Walk {
  findings: Findings
  cwd: string
  readCode(text: string, place: Place): Outcome
}

const MAX_WRAPPERS = 16
const MOVES = setOf('cd pushd popd')
const SETS_VARIABLES = setOf(
  'read declare typeset local export readonly unset mapfile readarray let getopts printf',
)
/** Programs that tell nothing of a file's content, and so may take a list of files from xargs. */
const SAFE_WITH_ANY_NAME = setOf('wc ls stat basename dirname')

/** Records one command, the commands that it runs in turn, and the files that they use. */
export function invoke(invocation: Invocation, place: Place, walk: Walk): Outcome {
  const { source, assignments, input } = invocation
  const { findings } = walk
  const layers = unwrap(invocation.command)
  const command = layers.at(-1) ?? []
  const name = programOf(command)
  const settings = assignments.filter(({ text }) => !isHarmlessSetting(text.replace(/=.*/s, '')))
  const isFromInput = command.includes(FROM_INPUT)
  findings.spend(layers.length * command.reduce((steps, { text }) => steps + 1 + text.length / 100, 0))

  if (command[0]?.kind !== 'literal') {
    findings.doubt(place, 'code', coded('shell.unknownProgram', { program: command[0]?.source ?? '' }))
  }
  const vague = command.find((arg) => arg.kind === 'unknown' && arg !== FROM_INPUT)
  if (vague) findings.obstruct(place, 'value', coded('shell.unknownValue', { value: vague.source }))

  const target = MOVES.has(name) ? destination(command, place.scope) : undefined
  const { uses: files, ...usage } = target
    ? describeMove(command, target)
    : describeCommand(command, {
        fed: input !== undefined && !isFromInput,
        isOwnFolder: (folder) => isOnlyIn(enter(place.scope, folder), walk.cwd),
      })
  const isAsDescribed =
    settings.length === 0 &&
    (!isFromInput || name === 'echo' || (input === FILE_NAMES && SAFE_WITH_ANY_NAME.has(name)))
  findings.script.parts.push({
    ...usage,
    ...spellingsOf(layers, [assignments, settings]),
    effect: isAsDescribed ? usage.effect : 'runs',
    source,
    command: [...settings, ...command],
    nested: place.nested,
    fed: input !== undefined,
  })
  const program = uses(
    'mention',
    spelling.fromNative(command[0]?.text ?? '').includes('/') ? command.slice(0, 1) : [],
    {
      watched: true,
    },
  )
  for (const use of [...files, ...program, ...assignments.map(usageOfSetting)]) {
    findings.use(refine(use, place.scope), place)
  }

  const after = runInner({ ...invocation, command }, place, walk)
  if (!target) return always(name === 'eval' ? after : afterBuiltin(command, place.scope))
  // Under `timeout` and its like, cd is a process of its own and moves nothing.
  const moved = enter(place.scope, target)
  return { ok: layers.length > 1 ? merge(moved, place.scope) : moved, failed: place.scope }
}

/** The command, then what is left of it as each harmless wrapper comes off. */
function unwrap(command: readonly Arg[]): (readonly Arg[])[] {
  const layers = [command]
  for (
    let [inner] = wrappedCommands(command);
    inner?.isTransparent;
    [inner] = wrappedCommands(inner.command)
  ) {
    if (layers.push(inner.command) > MAX_WRAPPERS) throw new TooComplex()
  }
  return layers
}

/** Follows what the command runs in turn. Returns the scope after any code that it was given as text. */
function runInner({ command, input, source }: Invocation, place: Place, walk: Walk): Scope {
  const inside = { ...place, nested: true }
  for (const { folder, ...inner } of wrappedCommands(command)) {
    if (folder) walk.findings.use({ action: 'enter', arg: folder }, inside)
    const scope = folder ? enter(place.scope, folder) : place.scope
    if (inner.command.length > 0) invoke({ ...inner, source, input }, { ...inside, scope }, walk)
  }
  return embeddedCode(command, input).reduce((scope, code) => {
    if (code.kind !== 'literal') walk.findings.doubt(inside, 'code', coded('shell.unknownCode'))
    const { ok, failed } = walk.readCode(code.text, inside)
    return merge(merge(scope, ok), failed)
  }, place.scope)
}

function destination(command: readonly Arg[], scope: Scope): Arg {
  const options = readOptions(command.slice(1))
  const [operand] = options.operands
  if (!operand) return (programOf(command) === 'cd' ? lookUp(scope, 'HOME') : undefined) ?? unknown('.')
  const isPlain = options.given.length === 0 && !/^(?:-|\+\d+)$/.test(operand.text)
  return isPlain ? operand : unknown(operand.text)
}

function describeMove(command: readonly Arg[], target: Arg): Usage {
  return { effect: MOVES.has(command[0]?.text ?? '') ? 'reads' : 'runs', uses: uses('enter', [target]) }
}

function isOnlyIn({ folders, lost }: Scope, cwd: string): boolean {
  return !lost && folders.every((folder) => folder === cwd)
}

function usageOfSetting(arg: Arg): Use {
  const aimsGit = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE)=/.test(arg.text)
  const value = { ...arg, text: arg.text.replace(/^[^=]*=/, '') }
  return { action: aimsGit ? 'enter' : 'mention', arg: value, watched: true }
}

/** Finds the path in `--db=~/x`, `@x` and `file:///x`, and excuses what xargs adds, which no rule can name. */
function refine(use: Use, scope: Scope): Use {
  if (use.arg === FROM_INPUT) return { ...use, watched: true }
  if (use.action !== 'mention' || use.arg.kind === 'glob') return use
  if (/^GIT_\w+=/.test(use.arg.text)) return usageOfSetting(use.arg)
  const path = use.arg.text.replace(/^(?:[^=/]*=|-\w(?=[/~]))?(?:@|file:\/\/)?/, '')
  const home = lookUp(scope, 'HOME')?.text ?? '~'
  return { ...use, arg: literal(path.replace(/^~(?=\/)/, () => home)) }
}

function afterBuiltin(command: readonly Arg[], scope: Scope): Scope {
  const name = programOf(command)
  // Its options change what globs match and where cd goes.
  if (name === 'shopt') return { ...scope, lost: true }
  if (!SETS_VARIABLES.has(name) || (name === 'printf' && !command[1]?.text.startsWith('-v'))) return scope
  const names = command.slice(1).flatMap(({ text }) => /^(?:-v)?([a-z_]\w*)/i.exec(text)?.[1] ?? [])
  return forget(scope, names)
}
