import { coded } from '#shared/language/coded'
import { pathStyle } from '../paths/style'
import { isKnown, literal, programOf, quote, readOptions, setOf, unknown, type Arg } from './args'
import { describeCommand } from './programs/describe'
import { gitOptions } from './programs/git'
import { always, enter, forget, isHarmlessSetting, lookUp, merge, type Outcome, type Scope } from './scope'
import { TooComplex, type Part, type ScriptBuilder, type ShellContext } from './script'
import { uses, type Usage, type Use } from './usage'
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
  builder: ScriptBuilder
  cwd: string
  readCode(text: string, context: ShellContext): Outcome
}

const MAX_WRAPPERS = 16
const MOVES = setOf('cd pushd popd')
const SETS_VARIABLES = setOf(
  'read declare typeset local export readonly unset mapfile readarray let getopts printf',
)
/** Programs that do not print a file's content, and so may take a list of files from xargs. */
const SAFE_WITH_ANY_NAME = setOf('wc ls stat basename dirname')

/** Records one command, the commands that it runs in turn, and the files that they use. */
export function invoke(invocation: Invocation, context: ShellContext, walk: Walk): Outcome {
  const { source, assignments, input } = invocation
  const { builder } = walk
  const layers = unwrap(invocation.command)
  const command = layers.at(-1) ?? []
  const name = programOf(command)
  const settings = assignments.filter(({ text }) => !isHarmlessSetting(text.replace(/=.*/s, '')))
  const isFromInput = command.includes(FROM_INPUT)
  builder.spend(layers.length * command.reduce((steps, { text }) => steps + 1 + text.length / 100, 0))

  if (command[0]?.kind !== 'literal') {
    builder.doubt(context, 'code', coded('shell.unknownProgram', { program: command[0]?.source ?? '' }))
  }
  const vague = command.find((arg) => arg.kind === 'unknown' && arg !== FROM_INPUT)
  if (vague) builder.obstruct(context, 'value', coded('shell.unknownValue', { value: vague.source }))

  const target = MOVES.has(name) ? destination(command, context.scope) : undefined
  const { uses: files, ...usage } = target
    ? describeMove(command, target)
    : describeCommand(command, {
        hasStdin: input !== undefined && !isFromInput,
        isOwnFolder: (folder) => isOnlyIn(enter(context.scope, folder), walk.cwd),
      })
  const isAsDescribed =
    settings.length === 0 &&
    (!isFromInput || name === 'echo' || (input === FILE_NAMES && SAFE_WITH_ANY_NAME.has(name)))
  builder.script.parts.push({
    ...usage,
    ...matchableTexts(layers, [assignments, settings]),
    effect: isAsDescribed ? usage.effect : 'runs',
    source,
    command: [...settings, ...command],
    nested: context.nested,
    hasStdin: input !== undefined,
  })
  const isPath = pathStyle.fromNative(command[0]?.text ?? '').includes('/')
  const program = isPath ? uses('mention', command.slice(0, 1), { needsNoRule: true }) : []
  for (const use of [...files, ...program, ...assignments.map(usageOfSetting)]) {
    builder.use(refine(use, context.scope), context)
  }

  const after = runInner({ ...invocation, command }, context, walk)
  if (!target) return always(name === 'eval' ? after : afterBuiltin(command, context.scope))
  // Under a wrapper such as `timeout`, cd runs in its own process and the shell stays where it is.
  const moved = enter(context.scope, target)
  return { ok: layers.length > 1 ? merge(moved, context.scope) : moved, failed: context.scope }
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
function runInner({ command, input, source }: Invocation, context: ShellContext, walk: Walk): Scope {
  const inside = { ...context, nested: true }
  for (const { folder, ...inner } of wrappedCommands(command)) {
    if (folder) walk.builder.use({ action: 'enter', arg: folder }, inside)
    const scope = folder ? enter(context.scope, folder) : context.scope
    if (inner.command.length > 0) invoke({ ...inner, source, input }, { ...inside, scope }, walk)
  }
  return embeddedCode(command, input).reduce((scope, code) => {
    if (code.kind !== 'literal') walk.builder.doubt(inside, 'code', coded('shell.unknownCode'))
    const { ok, failed } = walk.readCode(code.text, inside)
    return merge(merge(scope, ok), failed)
  }, context.scope)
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
  return { action: aimsGit ? 'enter' : 'mention', arg: value, needsNoRule: true }
}

/** Finds the path in `--db=~/x`, `@x` and `file:///x`. What xargs adds needs no allow rule, as none could name it. */
function refine(use: Use, scope: Scope): Use {
  if (use.arg === FROM_INPUT) return { ...use, needsNoRule: true }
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

type Words = readonly Arg[]

/**
 * The texts that rules are compared with. `layers` is the command with one more harmless wrapper gone
 * each time, and `settings` are the assignments before it, as written and then without the harmless ones.
 */
function matchableTexts(
  layers: readonly Words[],
  settings: readonly Words[],
): Pick<Part, 'allowable' | 'deniable' | 'knownStarts'> {
  const forms = layers.flatMap((layer) => settings.map((assignments) => [...assignments, ...layer]))
  const allowable = forms.flatMap((form) => [spell(form, ({ source }) => source), spell(form, requoted)])
  const bare = layers.flatMap((layer) => [layer, ...plainForms(layer)])
  const deniable = bare.flatMap((form) => [
    spell(form, ({ source }) => source),
    spell(form, ({ text }) => text),
  ])
  const knownStarts = bare.flatMap((form) => {
    const end = form.findIndex((arg) => !isKnown(arg))
    const start = spell(form.slice(0, end), ({ text }) => text)
    return end > 0
      ? [`${start} ${form[end]?.kind === 'prose' ? form[end].text.replace(/[$`].*/s, '') : ''}`]
      : []
  })
  return {
    allowable: [...new Set(allowable)],
    deniable: [...new Set([...allowable, ...deniable, ...bare.map((form) => spell(form, requoted))])],
    knownStarts,
  }
}

function spell(words: Words, spelling: (arg: Arg) => string): string {
  return words.map(spelling).join(' ')
}

/** Quotes stay where they matter, or a program named "npm test" would pass for npm. */
function requoted({ text }: Arg): string {
  return quote(text)
}

/** The command by its program's bare name, and git without the options before its subcommand. */
function plainForms(command: Words): Words[] {
  const name = literal(programOf(command))
  const args = command.slice(1)
  return [[name, ...args], ...(name.text === 'git' ? [[name, ...gitOptions(args).operands]] : [])]
}
