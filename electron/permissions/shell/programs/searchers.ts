import { EVERY_FILE } from '../../access'
import { literal, readOptions, setOf, unknown, type Arg, type Options } from '../args'
import { mayHideOption, unlessGlobbed, uses, type ProgramContext, type Usage } from '../usage'

const PATTERN_FLAGS = '-e --regexp -f --file'
const GREP_VALUES = `-e --regexp -f --file -A -B -C -m -d -D --after-context --before-context --context
  --max-count --directories --devices --include --exclude --exclude-dir --exclude-from --label
  --binary-files --group-separator`

export function describeGrep(args: readonly Arg[]): Usage {
  const options = readOptions(args, GREP_VALUES)
  const follows = options.has('-R --dereference-recursive -S')
  const recurses = follows || options.has('-r --recursive -d --directories') || mayHideOption(args)
  const below = [...EVERY_FILE, ...(follows ? ['--follow'] : []), ...grepFilters(options)]
  const paths = searchedPaths(options, PATTERN_FLAGS)
  return {
    effect: options.isAmbiguous ? 'runs' : 'reads',
    uses: [
      ...uses('read', recurses ? searchedRoots(options) : paths, recurses ? { below } : {}),
      ...uses('read', options.values('-f --file --exclude-from')),
    ],
  }
}

/** Only filters that ripgrep reads just as grep does. Without one, more files are checked, never fewer. */
function grepFilters(options: Options): string[] {
  const [included = [], excluded = [], folders = []] = ['--include', '--exclude', '--exclude-dir'].map(
    (flag) => options.values(flag).map(({ text }) => text),
  )
  const isPlain = (glob: string): boolean => /^[\w.*-]+$/.test(glob)
  const skipped = folders.filter(isPlain).map((glob) => `--glob=!${glob}/`)
  // With both kinds, what grep searches depends on their order.
  if (included.length === 0) return [...excluded.filter(isPlain).flatMap(skipFile), ...skipped]
  const isUsable = !options.has('--exclude --exclude-from') && included.every(isPlain)
  return [...(isUsable ? included.map((glob) => `--glob=${glob}`) : []), ...skipped]
}

/** A type, unlike a glob, never matches a folder. */
function skipFile(glob: string): string[] {
  return [`--type-add=skipped:${glob}`, '--type-not=skipped']
}

const RG_FILTERS = '-g --glob --iglob -t --type -T --type-not --type-add --type-clear -d --max-depth'
const RG_VALUES = `${RG_FILTERS} -e --regexp -f --file --ignore-file -A -B -C -m -M -j -r -E --after-context
  --before-context --context --max-count --max-columns --threads --replace --encoding --color --colors --sort
  --sortr --max-filesize --engine --pre --pre-glob --context-separator --path-separator --hostname-bin
  --field-context-separator --field-match-separator --hyperlink-format --dfa-size-limit --regex-size-limit
  --generate --maxdepth`

export function describeRipgrep(args: readonly Arg[], { hasStdin }: ProgramContext): Usage {
  const options = readOptions(args, RG_VALUES)
  const listsOnly = options.has('--files')
  const paths = listsOnly ? options.operands : searchedPaths(options, PATTERN_FLAGS)
  const readsInput = hasStdin && !options.has('-f --file')
  const isUnsafe = options.has('--pre --hostname-bin -z --search-zip') || mayHideOption(args)
  return {
    effect: isUnsafe ? 'runs' : 'reads',
    uses: [
      ...(listsOnly
        ? uses('list', paths)
        : uses('read', readsInput ? paths : searchedRoots(options), { below: ripgrepReach(args, options) })),
      ...uses('read', options.values('-f --file --ignore-file')),
    ],
  }
}

function ripgrepReach(args: readonly Arg[], options: Options): string[] {
  const follow = options.has('-L --follow') ? ['--follow'] : []
  const isWidened =
    options.has('-u --unrestricted --ignore-file --type-add --type-clear --glob-case-insensitive') ||
    args.some(({ text }) => text.startsWith('--no-ignore')) ||
    options.values(RG_FILTERS).some(({ kind, text }) => kind !== 'literal' || text.includes('/'))
  if (isWidened) return [...EVERY_FILE, ...follow]
  const filters = options.given
    .filter(({ flag }) => RG_FILTERS.split(' ').includes(flag))
    .flatMap(({ flag, value }) => [flag, value?.text ?? ''])
  return [...(options.has('-. --hidden') ? ['--hidden'] : []), ...follow, ...filters]
}

/** The first operand is the pattern, unless a flag gives it. A glob there may expand to paths as well. */
function searchedPaths(options: Options, patternFlags: string): Arg[] {
  const hasPatternFlag = options.has(patternFlags)
  return options.operands.filter(({ kind }, index) => hasPatternFlag || index > 0 || kind === 'glob')
}

/** With no path, a search covers the current folder. */
function searchedRoots(options: Options): Arg[] {
  const hasPath = options.operands.length > (options.has(PATTERN_FLAGS) ? 0 : 1)
  return [...searchedPaths(options, PATTERN_FLAGS), ...(hasPath ? [] : [literal('.')])]
}

/** jq and awk: a program of their own, then the files that it reads. */
export function describeFilter(name: 'jq' | 'awk', args: readonly Arg[]): Usage {
  const isVariable = (index: number): boolean => /^--(?:arg|argjson)$/.test(args[index]?.text ?? '')
  const rest = args.filter((_, index) => ![0, 1, 2].some((back) => isVariable(index - back)))
  const options = readOptions(rest, name === 'jq' ? '--indent -L' : '-F -v -f')
  const opensMore = args.some(({ text }) => /^--(?:slurpfile|rawfile|run-tests|library-path)/.test(text))
  const [program] = options.operands
  const isReadOnly =
    name === 'jq' &&
    !opensMore &&
    !options.has('-f --from-file -L') &&
    !mayHideOption(args) &&
    program?.kind !== 'prose' &&
    !/(?<![.\w])(?:env|ENV|import|include|modulemeta)\b/.test(program?.text ?? '')
  const paths = [...searchedPaths(options, '-f --from-file'), ...options.values('-f')]
  return { effect: isReadOnly ? 'reads' : 'runs', uses: uses('read', paths) }
}

const RUNS = setOf('-exec -execdir -ok -okdir')
const WRITES = setOf('-fprint -fprint0 -fprintf -fls')

export function describeFind(args: readonly Arg[]): Usage {
  const roots = rootsOf(args)
  const has = (flags: ReadonlySet<string>): boolean => args.some(({ text }) => flags.has(text))
  const deletes = has(setOf('-delete'))
  const exactOnly = deletes || has(RUNS) || has(WRITES) || has(setOf('-files0-from'))
  const written = args.filter((_, index) => WRITES.has(args[index - 1]?.text ?? ''))
  const usage: Usage = {
    effect: exactOnly ? 'runs' : 'reads',
    exactOnly,
    uses: [
      ...(deletes ? uses('write', roots, { implied: true, below: EVERY_FILE }) : uses('list', roots)),
      ...uses('write', written, { implied: true }),
    ],
  }
  return unlessGlobbed(usage, args)
}

function rootsOf(args: readonly Arg[]): Arg[] {
  const rest = args.filter(({ text }) => !/^-(?:[HLPEXdsxfD]+|O\d|-)$/.test(text))
  const end = rest.findIndex(({ text }) => /^(?:-.|[(!]$)/.test(text))
  const roots = end === -1 ? rest : rest.slice(0, end)
  return roots.length > 0 ? roots : [literal('.')]
}

/** The commands of `-exec` and its like. */
export function commandsOfFind(args: readonly Arg[]): Arg[][] {
  const commands: Arg[][] = []
  let command: Arg[] | undefined
  for (const arg of args) {
    const ends = arg.text === ';' || (arg.text === '+' && command?.at(-1)?.text === '{}')
    if (!command && RUNS.has(arg.text)) commands.push((command = []))
    else if (ends) command = undefined
    else command?.push(arg.text.includes('{}') ? unknown(arg.text) : arg)
  }
  return commands
}
