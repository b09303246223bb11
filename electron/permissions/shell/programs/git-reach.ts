import type { GitReach } from '../../access'
import { isKnown, readOptions, setOf, type Arg, type Options } from '../args'

/** Subcommands that print no file's text, unless a flag in `PRINTING_FLAGS` says so. */
const QUIET =
  setOf(`add am apply bisect blame annotate branch check-attr check-ignore check-ref-format checkout
  cherry cherry-pick clean clone commit commit-graph commit-tree config count-objects describe fetch for-each-ref fsck
  gc hash-object help init lfs ls-files ls-remote ls-tree maintenance merge merge-base mv name-rev notes prune pull
  push read-tree rebase remote repack reset restore rev-list rev-parse revert rm shortlog show-branch show-ref
  sparse-checkout stash status submodule switch symbolic-ref tag update-index update-ref var verify-commit verify-tag
  version worktree write-tree`)

const PRINTING_FLAGS = new Map([
  ['status', '-v --verbose'],
  ['commit', '-v --verbose -p --patch --interactive'],
  ['add', '-p --patch -i --interactive -e --edit'],
  ...['checkout', 'reset', 'restore', 'stash'].map((name) => [name, '-p --patch'] as const),
  ...['am', 'rebase'].map((name) => [name, '--show-current-patch'] as const),
  ['config', '--blob'],
])

const PATCHES = `-p -u --patch -U --unified --patch-with-stat --patch-with-raw -c --cc --dd --remerge-diff
  --diff-merges --binary --check --word-diff --word-diff-regex --color-words -W --function-context`
const SUMMARIES = `--stat --numstat --shortstat --dirstat --compact-summary --summary --raw --name-only --name-status
  --quiet -s --no-patch`
/** Flags that change how the output looks, but not which commits and files are in it. */
const LAYOUT = `${PATCHES} ${SUMMARIES} -n --max-count --cached --staged --oneline --format --pretty --date --decorate
  --no-decorate --abbrev --abbrev-commit --color --no-color --color-moved -w -b --ignore-all-space
  --ignore-space-change --ignore-blank-lines --minimal --patience --histogram --no-ext-diff --no-prefix --no-renames
  -M --find-renames --exit-code -z -r -R --no-commit-id --reverse -0 -1 -2 -3 -4 -5 -6 -7 -8 -9`
/** Flags that only leave commits or files out. */
const FILTERS = `--author --committer --grep -i --since --until --after --before --skip -S -G --diff-filter --graph
  --no-merges --merges --first-parent --merge-base`
const VALUES = `-n --max-count --date --author --committer --grep --since --until --after --before --skip -S -G -L
  --diff-filter -U? -M?`

const GREP_VALUES =
  '-e -f -A -B -C -m --max-count --max-depth --threads --context --after-context --before-context'

const EVERYTHING: GitReach = { depth: 'all', operands: [], pathspecs: [] }

/** Which of a repository's files a subcommand may print, beyond those that it names. Undefined if none. */
export function gitReach(name: string, args: readonly Arg[]): GitReach | undefined {
  const verb = args[0]?.text ?? ''
  if (name === 'stash' && (verb === 'show' || verb === 'list')) {
    const options = readOptions(args, VALUES)
    // Most flags of a diff turn the summary of `show` into a patch, and so does the setting stash.showPatch.
    const isSummary = options.has(SUMMARIES) && options.hasOnly(SUMMARIES)
    const prints = verb === 'show' ? !isSummary : options.has(PATCHES)
    const operands = args.slice(1).flatMap(({ text }) => (text.startsWith('-') ? [] : text))
    return prints ? { ...EVERYTHING, operands } : undefined
  }
  if (QUIET.has(name) || name === '') {
    const flags = PRINTING_FLAGS.get(name)
    if (!flags || !readOptions(args, '-m -F -u?').has(flags)) return undefined
    return name === 'status' ? { ...EVERYTHING, depth: 'trees' } : EVERYTHING
  }
  if (name === 'grep') return reachOfGrep(args)
  if (name === 'cat-file') return reachOfCatFile(args)
  return reachOfDiff(name, args)
}

function reachOfGrep(args: readonly Arg[]): GitReach {
  const { options, operands, pathspecs } = split(args, GREP_VALUES)
  const searchesForDashes = options.given.some(({ flag, value }) => flag === '-e' && !value)
  if (options.isAmbiguous || searchesForDashes || !args.every(isKnown)) return EVERYTHING
  const hasPattern = options.has('-e -f')
  return {
    depth: 'trees',
    operands: operands.slice(hasPattern ? 0 : 1),
    pathspecs: pathspecs.slice(hasPattern || operands.length > 0 ? 0 : 1),
  }
}

function reachOfCatFile(args: readonly Arg[]): GitReach | undefined {
  const options = readOptions(args)
  if (options.given.length > 0 && options.hasOnly('-t -s -e --batch-check')) return undefined
  const object = options.operands.at(-1)
  const isOne = options.hasOnly('-p') && object?.kind === 'literal'
  return isOne ? { ...EVERYTHING, depth: 'commits', operands: [object.text] } : EVERYTHING
}

const DIFF_DEPTHS = new Map<string, GitReach['depth']>([
  ['diff', 'trees'],
  ['diff-index', 'trees'],
  ['diff-files', 'trees'],
  ['show', 'commits'],
  ['log', 'history'],
  ['whatchanged', 'history'],
  ['diff-tree', 'all'],
  ['reflog', 'all'],
])

/** Any other subcommand, such as `archive`, `format-patch` or an alias, may print anything. */
function reachOfDiff(name: string, args: readonly Arg[]): GitReach | undefined {
  const depth = DIFF_DEPTHS.get(name)
  const { options, operands, pathspecs } = split(args, VALUES)
  if (!depth) return { ...EVERYTHING, operands, ignoresPaths: true }
  // Another flag may add commits, follow a file out of its path, or take the next word as its value.
  const isPlain = options.hasOnly(`${LAYOUT} ${FILTERS}`) && args.every(isKnown)
  const printsByDefault = name === 'diff' || name === 'show'
  const isSummary = isPlain && options.has(SUMMARIES)
  // A file or a blob is shown whole, whatever the flags.
  const mayNameBlob = name === 'show' && operands.length > 0
  if (!options.has(PATCHES) && (!printsByDefault || isSummary)) {
    return mayNameBlob ? { depth, operands, pathspecs, blobsOnly: true } : undefined
  }
  if (!isPlain) return { ...EVERYTHING, operands, ignoresPaths: true }
  const count = countIn(args, options)
  return {
    // Given a count, `show` walks back as `log` does.
    depth: depth === 'commits' && count !== undefined ? 'history' : depth,
    operands,
    pathspecs,
    count: options.hasOnly(LAYOUT) ? count : undefined,
  }
}

/** The most commits that are asked for, as in `-3` or `-n 3`. */
function countIn(args: readonly Arg[], options: Options): number | undefined {
  const counts = [
    ...options.values('-n --max-count').map(({ text }) => Number(text)),
    ...args.flatMap(({ text }) => (/^-\d+$/.test(text) ? -Number(text) : [])),
  ]
  if (counts.length === 0) return undefined
  return counts.every((count) => count > 0) ? Math.max(...counts) : Infinity
}

function split(
  args: readonly Arg[],
  values: string,
): { options: Options; operands: string[]; pathspecs: string[] } {
  const end = args.findIndex(({ text }) => text === '--')
  const options = readOptions(end === -1 ? args : args.slice(0, end), values)
  const texts = (list: readonly Arg[]): string[] => list.map(({ text }) => text)
  return {
    options,
    operands: texts(options.operands),
    pathspecs: end === -1 ? [] : texts(args.slice(end + 1)),
  }
}
