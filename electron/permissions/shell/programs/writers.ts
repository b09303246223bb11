import { basename } from 'node:path/posix'
import { spelling } from '../../paths/spelling'
import { EVERY_FILE } from '../../access'
import { literal, setOf, type Arg } from '../arg'
import { readOptions } from '../options'
import { uses, type Usage, type Use } from '../usage'

const IMPLIED = { implied: true }
const OVERWRITES = { implied: true, below: EVERY_FILE }
const REMOVES = { ...OVERWRITES, removes: true }
const WATCHED = { watched: true }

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
    .map(({ text }) => basename(spelling.fromNative(text)))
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

/** Programs that a rule allows anywhere, but whose plain operands still answer to deny rules. */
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
      return transfers(name, args).map((use) => ({ ...use, below: undefined, watched: true }))
    case 'dd':
      return [...uses('read', valuesOf('if='), WATCHED), ...uses('write', valuesOf('of='), WATCHED)]
    default:
      return undefined
  }
}
