import { join, resolve } from 'node:path/posix'
import { execa } from 'execa'
import type { GitReach } from '../access'
import { pathStyle } from './style'

const TIME_LIMIT_MS = 10_000
const MAX_OUTPUT_BYTES = 64_000_000
const MAX_TREES = 4

/** Keeps the repository's settings from running a program or fetching while the gate lists its files. */
const INERT = ['-c', 'core.fsmonitor=false', '-c', 'protocol.allow=never', '--no-optional-locks']
const NAMES_CHANGED = `log -z --format= --name-only -m --root --full-history --no-renames --no-relative
  --no-show-signature --no-color`.split(/\s+/)
const NAMES_HELD = ['ls-files', '-z', '--full-name']
/** With these settings, `grep` and `diff` go into submodules without a flag. */
const ENTERS_SUBMODULES = /^(?:submodule\.recurse(?:=(?:true|yes|on|1))?|diff\.submodule=diff)$/i

const OBJECT_ID = /^\^?[\da-f]{40,64}$/
/** Such as `HEAD:src/app.ts`, or `:2:app.ts` in the index. `:/text` searches for a commit. */
const FILE_IN_REVISION = /^(?::[0-3]:|:(?![/(!^])|[^:{]+(?:\{[^}]*\})?[^:{]*:)(.*)$/s

class GitFailure extends Error {}

/** Runs git, and gives the lines or names that it prints. */
type Git = (args: readonly string[], input?: string) => Promise<string[]>

/**
 * The files whose text a git command in this folder may print, by absolute path. It errs towards too many, and
 * gives undefined if git cannot tell in time.
 */
export async function listGitFiles(
  folder: string,
  reach: GitReach,
  home: string,
): Promise<string[] | undefined> {
  const git = gitIn(folder, home)
  try {
    const [isInCheckout, way = ''] = await git(['rev-parse', '--is-inside-work-tree', '--show-cdup'])
    // Without a checkout there is no telling which file on the disk a name stands for.
    const top = resolve(folder, isInCheckout === 'true' ? way : '')
    const named =
      reach.depth === 'commits' ? reach.operands.map((each) => FILE_IN_REVISION.exec(each)?.[1]) : []
    const files = named.flatMap((name) =>
      name === undefined ? [] : join(/^\.\.?\//.test(name) ? folder : top, name),
    )
    if (files.length > 0 && files.length === named.length) return files
    const names = await Promise.all([
      namesReached(git, reach, isInCheckout === 'true'),
      isInCheckout === 'true' && !reach.blobsOnly ? namesInSubmodules(git, reach) : [],
    ])
    return [...files, ...[...new Set(names.flat())].map((name) => join(top, name))]
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error
    // Outside a repository, `git diff` compares two folders whole.
    const comparesFolders = reach.depth === 'trees' && reach.operands.length + reach.pathspecs.length === 2
    return error.message.includes('not a git repository') && !comparesFolders ? [] : undefined
  }
}

async function namesReached(git: Git, reach: GitReach, isInCheckout: boolean): Promise<string[]> {
  const { count, untracked } = reach
  const sorted = await sortOperands(git, reach.operands)
  if (sorted && reach.blobsOnly) return []
  const { commits = [], paths = [] } = sorted ?? {}
  const depth = sorted && (reach.depth !== 'trees' || commits.length <= MAX_TREES) ? reach.depth : 'all'
  const pathspecs = reach.ignoresPaths || !sorted ? [] : [...paths, ...reach.pathspecs]
  const changed = (...args: string[]): Promise<string[]> =>
    git([...NAMES_CHANGED, ...args, '--', ...pathspecs])
  const held = async (...flags: string[]): Promise<string[]> =>
    isInCheckout ? git([...NAMES_HELD, ...flags, '--', ...(pathspecs.length > 0 ? pathspecs : [':/'])]) : []
  const starts = commits.length > 0 ? commits : ['HEAD']

  switch (isInCheckout || depth !== 'trees' ? depth : 'all') {
    case 'trees': {
      const trees = new Set([...(await headOf(git)), ...commits.map((id) => id.replace('^', ''))])
      return (await Promise.all([held(), ...[...trees].map((id) => held(`--with-tree=${id}`))])).flat()
    }
    case 'commits':
      return changed('--no-walk', '--ignore-missing', ...starts)
    case 'history':
      return changed(
        ...(Number.isSafeInteger(count) && pathspecs.length === 0 ? [`-${String(count)}`] : []),
        '--ignore-missing',
        ...starts,
      )
    case 'all': {
      // A commit that no branch leads to any more can still be named by its id.
      const ids = reach.operands.flatMap((operand) => operand.match(/\b[\da-f]{4,64}\b/g) ?? [])
      const others = untracked ? ['--others', ...(untracked === 'all' ? [] : ['--exclude-standard'])] : []
      const lists = [changed('--all', '--reflog', '--ignore-missing', ...ids), held('--cached', ...others)]
      return (await Promise.all(lists)).flat()
    }
  }
}

async function namesInSubmodules(git: Git, { pathspecs, ignoresPaths }: GitReach): Promise<string[]> {
  if (!(await git(['config', '--list'])).some((setting) => ENTERS_SUBMODULES.test(setting))) return []
  const scope = ['--', ...(ignoresPaths || pathspecs.length === 0 ? [':/'] : pathspecs)]
  const own = new Set(await git([...NAMES_HELD, ...scope]))
  return (await git([...NAMES_HELD, '--recurse-submodules', ...scope])).filter((name) => !own.has(name))
}

/** Tells revisions from paths as git does. Undefined if an operand is neither a commit nor a path. */
async function sortOperands(
  git: Git,
  operands: readonly string[],
): Promise<{ commits: string[]; paths: string[] } | undefined> {
  if (operands.length === 0) return { commits: [], paths: [] }
  const lines = await git(['rev-parse', ...operands]).catch(() => undefined)
  if (!lines) return undefined
  const commits = lines.filter((line) => OBJECT_ID.test(line))
  const peeled = commits.map((id) => `${id.replace('^', '')}^{}\n`).join('')
  const types = peeled === '' ? [] : await git(['cat-file', '--batch-check=%(objecttype)'], peeled)
  if (types.some((type) => type !== 'commit')) return undefined
  return { commits, paths: lines.filter((line) => !OBJECT_ID.test(line)) }
}

/** Empty before the first commit. */
function headOf(git: Git): Promise<string[]> {
  return git(['rev-list', '--max-count=1', '--ignore-missing', 'HEAD', '--'])
}

function gitIn(folder: string, home: string): Git {
  const cancelSignal = AbortSignal.timeout(TIME_LIMIT_MS)
  const cwd = pathStyle.toNative(folder)
  const aims = {
    GIT_DIR: undefined,
    GIT_WORK_TREE: undefined,
    GIT_INDEX_FILE: undefined,
    GIT_COMMON_DIR: undefined,
  }
  const env = { ...aims, HOME: pathStyle.toNative(home), LC_ALL: 'C' }
  return async (args, input = '') => {
    if (cwd === undefined) throw new GitFailure()
    const options = { cwd, env, input, cancelSignal, maxBuffer: MAX_OUTPUT_BYTES, reject: false }
    const { failed, stdout, stderr } = await execa('git', [...INERT, ...args], options)
    if (failed) throw new GitFailure(stderr)
    return stdout.split(args.includes('-z') ? '\0' : '\n').filter(Boolean)
  }
}
