import { isAbsolute } from 'node:path/posix'
import { spelling } from '../../paths/spelling'
import { EVERY_FILE } from '../../access'
import { literal, setOf, type Arg } from '../arg'
import { readOptions, type Options } from '../options'
import { uses, wary, type Setting, type Usage, type Use } from '../usage'

const SHOWS_CONTENT = setOf(
  'diff log show blame grep cat-file diff-tree diff-index diff-files whatchanged range-diff',
)
const SHOWS_NAMES =
  setOf(`status rev-parse rev-list ls-files ls-tree describe shortlog merge-base for-each-ref
  show-ref show-branch name-rev check-ignore check-attr count-objects cherry version`)

const INPUTS = '--contents --exclude-from --ignore-revs-file'
const VALUES = `${INPUTS} --output --grep --author --since --until --sort --points-at`
/** The same letter takes a value in one subcommand and none in another. */
const SHORT_VALUES = new Map([
  ['grep', '-e -f -A -B -C -m'],
  ['tag', '-n?'],
  ['blame', '-L'],
  ['log', '-S -G -L'],
  ['show', '-S -G'],
  ['diff', '-S -G'],
])
const UNSAFE = '--output --ext-diff --textconv --filters -O --open-files-in-pager -X --help'

const SUMMARIES = '--stat --numstat --shortstat --name-only --name-status --quiet -s --no-patch'

const LISTS = '-l --list --contains --no-contains --merged --no-merged --points-at'
const LAYOUT = '--sort --format --color --no-color --column --no-column -i --ignore-case'
const BRANCH_LAYOUT = `${LAYOUT} -a --all -r --remotes -v --verbose --show-current --abbrev --no-abbrev`
const CONFIG_READS = '--get --get-all --get-regexp -l --list'

/** Subcommands that read or write by their arguments, each with the test that it only reads. */
const ONLY_READS = new Map<string, (options: Options, verb: string) => boolean>([
  ['branch', (options) => lists(options, BRANCH_LAYOUT)],
  ['tag', (options) => lists(options, `${LAYOUT} -n`)],
  [
    'remote',
    (options, verb) =>
      verb === 'get-url' ||
      // Given a remote's name, `show` contacts it.
      (options.operands.length === (verb === 'show' ? 1 : 0) && options.hasOnly('-v --verbose')),
  ],
  ['symbolic-ref', (options) => options.operands.length === 1 && options.hasOnly('--short -q --quiet')],
  ['stash', (_, verb) => verb === 'list' || verb === 'show'],
  ['worktree', (_, verb) => verb === 'list'],
  [
    'reflog',
    ({ operands }, verb) => verb === 'show' || operands.every(({ text }) => /^(?:HEAD|\d+)$/.test(text)),
  ],
  [
    'config',
    (options, verb) =>
      options.hasOnly(`${CONFIG_READS} --local --global --show-origin`) &&
      (verb.startsWith('-')
        ? options.has(CONFIG_READS)
        : /^(?:get|list)$/.test(verb) || (options.operands.length === 1 && verb.includes('.'))),
  ],
])

function lists(options: Options, layout: string): boolean {
  return options.hasOnly(`${LISTS} ${layout}`) && (options.operands.length === 0 || options.has(LISTS))
}

/** Git's own options, and from the subcommand on, the operands. */
export function gitOptions(args: readonly Arg[]): Options {
  return readOptions(args, '-C -c --git-dir --work-tree --namespace --config-env --attr-source', true)
}

export function describeGit(args: readonly Arg[], { isOwnFolder }: Setting): Usage {
  const own = gitOptions(args)
  const [subcommand, ...rest] = own.operands
  const name = subcommand?.text ?? ''
  const options = readOptions(rest, `${VALUES} ${SHORT_VALUES.get(name) ?? ''}`)
  const isReadOnly =
    own.hasOnly('-C --no-pager -P --no-optional-locks --version') &&
    !options.has(UNSAFE) &&
    (!subcommand ||
      SHOWS_CONTENT.has(name) ||
      SHOWS_NAMES.has(name) ||
      ONLY_READS.get(name)?.(options, rest[0]?.text ?? '') === true)

  const folder = own.values('-C').reduce(within, literal('.'))
  const aims = [
    ...(own.has('-C') ? [folder] : []),
    ...own.values('--git-dir --work-tree').map((aim) => within(folder, aim)),
  ]
  const isOwn = isOwnFolder(folder)
  const paths = pathsOf(name, options).map((use) => ({
    ...use,
    arg: within(folder, use.arg),
    watched: use.watched === true || (!isOwn && own.has('-C')),
  }))
  const usage: Usage = {
    effect: isReadOnly ? 'reads' : 'runs',
    uses: [...uses('enter', aims, { watched: true }), ...paths],
    ...(!isOwn && { caveat: 'git in another folder obeys the hooks and settings that it finds there' }),
  }
  return wary(usage, args)
}

function within(folder: Arg, path: Arg): Arg {
  if (folder.text === '.' || isAbsolute(spelling.fromNative(path.text))) return path
  const isLiteral = folder.kind === 'literal' && path.kind === 'literal'
  return { ...literal(`${folder.text}/${path.text}`), kind: isLiteral ? 'literal' : 'unknown' }
}

/** A revision passes for a file that does not exist, which does no harm. */
function pathsOf(name: string, options: Options): Use[] {
  const { operands } = options
  const files = [
    ...uses('write', options.values('--output'), { implied: true }),
    ...uses('read', options.values(name === 'grep' ? `${INPUTS} -f` : INPUTS)),
  ]
  if (!SHOWS_CONTENT.has(name)) return [...files, ...uses('mention', operands, { watched: true })]
  const isUntracked = options.has('--no-index --untracked')
  if (name === 'grep') {
    const paths = operands.slice(options.has('-e -f') ? 0 : 1)
    const below = isUntracked ? EVERY_FILE : ['--hidden']
    // An operand may be a revision or a pattern, and then reaches the whole folder.
    return [...files, ...uses('read', [...paths, literal('.')], { below })]
  }
  const included = operands.filter(({ text }) => !/^:(?:[!^]|\(exclude)/.test(text))
  const inRevisions = [...included, ...options.values('-L')]
    .filter(({ text }) => text.includes(':'))
    .map((arg) => ({ ...arg, text: arg.text.slice(arg.text.lastIndexOf(':') + 1), pattern: undefined }))
  return [
    ...files,
    ...uses('read', included, isUntracked ? { below: EVERY_FILE } : {}),
    ...uses('read', inRevisions, { watched: true }),
    ...(printsPatches(name, options) ? included.map(reachOfPathspec) : []),
  ]
}

function printsPatches(name: string, options: Options): boolean {
  return options.has('-p -u --patch') || ((name === 'diff' || name === 'show') && !options.has(SUMMARIES))
}

/** A folder stands for the files below it. Git expands a quoted glob itself, and its `*` crosses folders. */
function reachOfPathspec(arg: Arg): Use {
  const reach = { action: 'read', watched: true } as const
  const [, folder = '', glob] = /^([^*?[]*\/)?([^/]*[*?[].*)$/s.exec(arg.text) ?? []
  if (arg.kind !== 'literal' || glob === undefined) return { ...reach, arg, below: ['--hidden'] }
  const ofType = /^\*\.\w+$/.test(glob) ? [`--type-add=named:${glob}`, '--type=named'] : []
  return { ...reach, arg: literal(folder || '.'), below: ['--hidden', ...ofType] }
}
