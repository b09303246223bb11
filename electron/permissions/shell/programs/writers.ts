import { basename } from 'node:path/posix'
import { EVERY_FILE } from '../../access'
import { pathStyle } from '../../paths/style'
import { literal, readOptions, setOf, type Arg } from '../args'
import { unlessGlobbed, uses, type Usage, type Use } from '../usage'

const IMPLIED = { implied: true }
const OVERWRITES = { implied: true, below: EVERY_FILE }
const REMOVES = { ...OVERWRITES, removes: true }
const WATCHED = { needsNoRule: true }

/** What acceptEdits mode accepts, besides `sed -i`. */
const FILE_COMMANDS = setOf('mkdir touch rm rmdir mv cp')

export function describeWriter(name: string, args: readonly Arg[]): Usage | undefined {
  const files = filesOf(name, args)
  // With these flags, cp makes links, or writes to places that its operands do not name.
  const isPlain =
    FILE_COMMANDS.has(name) &&
    !(name === 'cp' && readOptions(args).has('--parents -l --link -s --symbolic-link'))
  return files && { effect: isPlain ? 'edits' : 'runs', uses: files }
}

function filesOf(name: string, args: readonly Arg[]): Use[] | undefined {
  switch (name) {
    case 'mkdir':
      return uses('write', readOptions(args, '-m --mode').operands, { implied: true, makesFolder: true })
    case 'touch':
      return uses('write', readOptions(args, '-d --date -t -r --reference').operands, IMPLIED)
    case 'rm':
    case 'rmdir':
      return uses('write', readOptions(args).operands, REMOVES)
    case 'tee':
      return uses('write', readOptions(args).operands)
    case 'cp':
    case 'mv':
      return transfers(name, args)
    default:
      return watchedFiles(name, args)
  }
}

function transfers(name: string, args: readonly Arg[]): Use[] {
  const options = readOptions(args, '-t --target-directory -S --suffix')
  const [folder] = options.values('-t --target-directory')
  const target = folder ?? options.operands.at(-1)
  const sources = folder && !options.isAmbiguous ? options.operands : options.operands.slice(0, -1)
  if (!target) return []
  const isInto = !options.has('-T --no-target-directory')
  const children = sources
    .filter(({ kind }) => isInto && kind === 'literal')
    .map(({ text }) => basename(pathStyle.fromNative(text)))
  return [
    ...uses('read', sources, {
      below: options.has('-L --dereference') ? [...EVERY_FILE, '--follow'] : EVERY_FILE,
    }),
    ...(name === 'mv' ? uses('write', sources, REMOVES) : []),
    ...uses('write', options.isAmbiguous ? options.operands : [], IMPLIED),
    ...(children.length < sources.length || sources.length === 0 ? uses('write', [target], OVERWRITES) : []),
    ...children.flatMap((child) => uses('write', [target], { ...OVERWRITES, child })),
  ]
}

/** Programs that an allow rule covers for any path, but whose operands deny rules still check. */
function watchedFiles(name: string, args: readonly Arg[]): Use[] | undefined {
  const { operands } = readOptions(args)
  const valuesOf = (key: string): Arg[] =>
    args
      .filter(({ text }) => text.startsWith(key))
      .map(({ kind, text }) => ({ ...literal(text.slice(3)), kind }))
  switch (name) {
    case 'less':
    case 'more':
    case 'bat':
    case 'zcat':
      return uses('read', operands, WATCHED)
    case 'chmod':
    case 'chown':
      return uses('write', operands.slice(operands.length > 1 ? 1 : 0), WATCHED)
    case 'truncate':
    case 'shred':
    case 'unlink':
      return uses('write', operands, WATCHED)
    case 'ln':
      return transfers(name, args).map((use) => ({ ...use, below: undefined, needsNoRule: true }))
    case 'dd':
      return [...uses('read', valuesOf('if='), WATCHED), ...uses('write', valuesOf('of='), WATCHED)]
    default:
      return undefined
  }
}

export function describeSed(args: readonly Arg[]): Usage {
  const options = readOptions(args, '-e --expression -f --file -i? -I?')
  const inPlace = options.has('-i -I --in-place')
  // On macOS, -i takes its suffix from the next word, which is nearly always empty.
  const operands = options.operands.filter(({ text }, index) => !(inPlace && index === 0 && text === ''))
  const hasScriptFlag = options.has('-e --expression -f --file')
  const scripts = hasScriptFlag ? options.values('-e --expression') : operands.slice(0, 1)
  const files = operands.slice(hasScriptFlag ? 0 : 1)
  const script = scripts.map(({ text }) => text).join('\n')
  const isSafe =
    options.hasOnly(`-n --quiet --silent -E -r --regexp-extended -s -u -z -e --expression -i --in-place`) &&
    options.values('-i --in-place').every(({ text }) => /^[\w.~-]*$/.test(text)) &&
    scripts.every(({ kind }) => kind === 'literal') &&
    isPlainScript(script)
  const usage: Usage = {
    effect: isSafe ? (inPlace ? 'edits' : 'reads') : 'runs',
    uses: [
      ...(inPlace ? uses('write', files, { implied: true }) : uses('read', files)),
      ...uses('read', options.values('-f --file')),
      ...filesNamedIn(script),
    ],
  }
  return unlessGlobbed(usage, args)
}

/** A delimiter within brackets is refused, since seds disagree on whether it ends the expression. */
function expressionUpTo(delimiter: string): string {
  const bracket = String.raw`\[(?:\^\]?|\]|(?![\^\]]))(?:\[:[a-z]+:\]|[^[\]\n${delimiter}])*\]`
  return String.raw`(?:\\.|${bracket}|[^\\[\n${delimiter}])*${delimiter}`
}

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|[+~]\d+|/${expressionUpTo('/')}I?)`
const SUBSTITUTIONS = ['/', '\\|', '#', ',', ':', '@', '!', '%'].map(
  (mark) => String.raw`s${mark}${expressionUpTo(mark)}(?:\\[^]|[^\\\n${mark}])*${mark}[gpiImM\d]*`,
)
const SIMPLE = String.raw`(?:${SUBSTITUTIONS.join('|')}|[pPdDnNgGhHxlqQz=}]|[:btT]\w*) *(?=[;\n}]|$)`
const TEXT = String.raw`[aic](?:\\[^]|[^\\\n])*`
const COMMAND = String.raw`(?:${ADDRESS}(?:, *${ADDRESS})? *)?(?:! *)?(?:\{|${SIMPLE}|${TEXT})|[\s;]`

const FILE_COMMAND = String.raw`(?:${ADDRESS}(?:, *${ADDRESS})? *)?(?:! *)?([rRwW]) *(.+)`

/** The files of the `r` and `w` commands, as far as the script can be followed. */
function filesNamedIn(script: string): Use[] {
  return [...script.matchAll(new RegExp(`${COMMAND}|${FILE_COMMAND}`, 'gy'))].flatMap(([, command, file]) =>
    command && file
      ? uses(/r/i.test(command) ? 'read' : 'write', [literal(file)], { needsNoRule: true })
      : [],
  )
}

/** Whether a script is made only of commands that touch no other file and run nothing: no `w`, `r` or `e`. */
function isPlainScript(script: string): boolean {
  return script.replace(new RegExp(COMMAND, 'gy'), '') === ''
}
