import { literal, type Arg } from '../arg'
import { readOptions } from '../options'
import { uses, wary, type Usage, type Use } from '../usage'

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
  return wary(usage, args)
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
    command && file ? uses(/r/i.test(command) ? 'read' : 'write', [literal(file)], { watched: true }) : [],
  )
}

/** Whether a script is made only of commands that touch no other file and run nothing: no `w`, `r` or `e`. */
function isPlainScript(script: string): boolean {
  return script.replace(new RegExp(COMMAND, 'gy'), '') === ''
}
