import { isAbsolute } from 'node:path/posix'
import { coded } from '#shared/language/coded'
import { pathStyle } from '../../paths/style'
import { EVERY_FILE, type GitReach } from '../../access'
import { literal, readOptions, setOf, unknown, type Arg, type Options } from '../args'
import { unlessGlobbed, uses, type ProgramContext, type Usage, type Use } from '../usage'
import { gitReach } from './git-reach'

const SHOWS_CONTENT = setOf(
  'diff log show blame grep cat-file diff-tree diff-index diff-files whatchanged range-diff',
)
/** Subcommands that can carry the text of a file that they name into their output, or to another name. */
const TAKES_CONTENT = setOf('annotate apply hash-object interpret-trailers mailinfo merge-file mv')
const SHOWS_NAMES =
  setOf(`status rev-parse rev-list ls-files ls-tree describe shortlog merge-base for-each-ref
  show-ref show-branch name-rev check-ignore check-attr count-objects cherry version`)

const INPUTS = '--contents --exclude-from --ignore-revs-file --file --pathspec-from-file'
const SHORT_INPUTS = new Map([
  ['grep', '-f'],
  ['config', '-f'],
  ['blame', '-S'],
  ['commit', '-F'],
  ['tag', '-F'],
  ['notes', '-F'],
])
const VALUES = `${INPUTS} --output --grep --author --since --until --sort --points-at`
/** The same letter takes a value in one subcommand and none in another. */
const SHORT_VALUES = new Map([
  ['grep', '-e -A -B -C -m'],
  ['tag', '-n?'],
  ['blame', '-L'],
  ['log', '-S -G -L'],
  ['show', '-S -G'],
  ['diff', '-S -G'],
])
const UNSAFE = '--output --ext-diff --textconv --filters -O --open-files-in-pager -X --help'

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

export function describeGit(args: readonly Arg[], { isOwnFolder }: ProgramContext): Usage {
  const own = gitOptions(args)
  const [subcommand, ...rest] = own.operands
  const name = subcommand?.text ?? ''
  const options = readOptions(
    rest,
    `${VALUES} ${SHORT_VALUES.get(name) ?? ''} ${SHORT_INPUTS.get(name) ?? ''}`,
  )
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
  const reach = options.has('--no-index') ? undefined : gitReach(name, rest)
  const isElsewhere = own.has('--git-dir --work-tree')
  const repository = isElsewhere ? unknown('the repository') : literal('.')
  const printed = reach ? uses('read', [repository], { git: reach, needsNoRule: true }) : []
  const paths = [...pathsOf(name, options), ...printed].map((use) => ({
    ...use,
    arg: within(folder, use.arg),
    needsNoRule: use.needsNoRule === true || (!isOwn && own.has('-C')),
  }))
  const usage: Usage = {
    effect: isReadOnly ? 'reads' : 'runs',
    uses: [...uses('enter', aims, { needsNoRule: true }), ...paths],
    ...(!isReadOnly && { changesRepository: { untracked: untrackedTaken(name, options) } }),
    ...(!isOwn && { caveat: coded('shell.otherRepository') }),
  }
  return unlessGlobbed(usage, args)
}

function untrackedTaken(name: string, options: Options): GitReach['untracked'] {
  if (name === 'add' || name === 'stage') return options.has('-f --force') ? 'all' : 'unignored'
  if (name === 'update-index' || (name === 'stash' && options.has('-a --all'))) return 'all'
  return name === 'stash' && options.has('-u --include-untracked') ? 'unignored' : undefined
}

function within(folder: Arg, path: Arg): Arg {
  if (folder.text === '.' || isAbsolute(pathStyle.fromNative(path.text))) return path
  const isLiteral = folder.kind === 'literal' && path.kind === 'literal'
  return { ...literal(`${folder.text}/${path.text}`), kind: isLiteral ? 'literal' : 'unknown' }
}

/** A revision is treated as a file that does not exist, which is harmless. */
function pathsOf(name: string, options: Options): Use[] {
  const { operands } = options
  const files = [
    ...uses('write', options.values('--output'), { implied: true }),
    ...uses('read', options.values(`${INPUTS} ${SHORT_INPUTS.get(name) ?? ''}`)),
  ]
  if (!SHOWS_CONTENT.has(name))
    return [...files, ...uses(TAKES_CONTENT.has(name) ? 'read' : 'mention', operands, { needsNoRule: true })]
  const isUntracked = options.has('--no-index --untracked')
  // A submodule's files are not among the repository's own.
  const leavesIndex = isUntracked || options.has('--recurse-submodules --submodule')
  const below = isUntracked ? EVERY_FILE : ['--hidden']
  if (name === 'grep') {
    const paths = operands.slice(options.has('-e -f') ? 0 : 1).filter(isIncluded)
    // An operand may be a revision or a pattern, and then reaches the whole folder.
    return [...files, ...uses('read', [...paths, literal('.')], leavesIndex ? { below } : {})]
  }
  const included = operands.filter(isIncluded)
  const inRevisions = [...included, ...options.values('-L')]
    .filter(({ text }) => text.includes(':'))
    .map((arg) => ({ ...arg, text: arg.text.slice(arg.text.lastIndexOf(':') + 1), pattern: undefined }))
  return [
    ...files,
    ...uses('read', included, isUntracked ? { below } : {}),
    ...uses('read', inRevisions, { needsNoRule: true }),
    ...(leavesIndex && !isUntracked ? uses('read', [literal('.')], { below, needsNoRule: true }) : []),
  ]
}

function isIncluded({ text }: Arg): boolean {
  return !/^:(?:[!^]|\(exclude)/.test(text)
}
