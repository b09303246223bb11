import { devNull } from 'node:os'
import { MAX_DIFF_LINES, MAX_DIFF_MEGABYTES, type ChangedFile, type WorktreeStanding } from '#shared/review'
import type { Environment } from '#shared/session-options'
import { gitIn, orNothing, type Git } from './git'
import { withScratchIndex } from './scratch-index'
import { listUntracked, type Worktree } from './worktree'

export interface Checkout {
  top: string
  env: Environment
  worktree: Worktree | null
}

const SETTINGS = [
  `core.bigFileThreshold=${MAX_DIFF_MEGABYTES}m`,
  'core.safecrlf=false',
  'diff.suppressBlankEmpty=false',
]
const PLAIN_DIFF = [
  ...['--no-ext-diff', '--no-textconv', '--no-color', '--find-renames'],
  ...['--submodule=short', '--ignore-submodules=dirty'],
]
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' }

export function changedFiles(checkout: Checkout): Promise<ChangedFile[]> {
  return comparing(checkout, async (diff) => parseListing(await diff('-z', '--raw', '--numstat', '--')))
}

export async function diffOf(checkout: Checkout, paths: string[]): Promise<string | null> {
  const patch = await comparing(checkout, (diff) => diff('--unified=3', '--', ...paths))
  return patch.split('\n').length > MAX_DIFF_LINES ? null : patch
}

export async function standingOf(worktree: Worktree, env: Environment): Promise<WorktreeStanding> {
  const main = gitIn(worktree.mainCheckout, env)
  const [target, inherited, ignored] = await Promise.all([
    main('branch', '--show-current'),
    orNothing(main('rev-list', '--count', `HEAD..${worktree.base}`)),
    listUntracked(gitIn(worktree.path, env), '--exclude-standard', '--directory'),
  ])
  return {
    branch: worktree.branch,
    target: target || null,
    inheritedCommits: Number(inherited ?? 0),
    ignored,
  }
}

/** Gives `look` a `git diff` that sees untracked files, and runs no program that the repository names. */
async function comparing<T>(checkout: Checkout, look: (diff: Git) => Promise<T>): Promise<T> {
  const { top, env } = checkout
  const [base, filters] = await Promise.all([baseOf(checkout), ownFilters(gitIn(top, env))])
  const options = [
    '--literal-pathspecs',
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
    ...filters.map((key) => `--config-env=${key}=TREELINE_BLANK`),
  ]
  return withScratchIndex(top, { ...env, TREELINE_BLANK: '' }, async (git) => {
    // It fails over a nested repository with no commit, having added the rest.
    await orNothing(git(...options, 'add', '--all', '--intent-to-add', '--ignore-errors'))
    return look((...args) => git(...options, 'diff', ...PLAIN_DIFF, base, ...args))
  })
}

/** The settings of the filters that the repository defines. The user's own, such as Git LFS, still run. */
async function ownFilters(git: Git): Promise<string[]> {
  const listing = await git('config', '--list', '--show-scope', '--name-only')
  return listing.match(/(?<=^(?:local|worktree)\t)filter\..+/gm) ?? []
}

async function baseOf({ top, env, worktree }: Checkout): Promise<string> {
  const git = gitIn(top, env)
  if (worktree) {
    // What the worktree has since taken from the main checkout is not its own work.
    const target = await orNothing(gitIn(worktree.mainCheckout, env)('rev-parse', '--verify', 'HEAD'))
    return (
      (await orNothing(git('merge-base', 'HEAD', worktree.base, target ?? worktree.base))) ?? worktree.base
    )
  }
  return (await orNothing(git('rev-parse', '--verify', 'HEAD'))) ?? git('hash-object', '-t', 'tree', devNull)
}

/** Git lists every file's status, and then their counts. A rename's two paths follow as fields of their own. */
function parseListing(listing: string): ChangedFile[] {
  const fields = listing.split('\0').values()
  const next = (): string => fields.next().value ?? ''
  const statuses = new Map<string, ChangedFile['status']>()
  const files: ChangedFile[] = []
  for (let field = next(); field !== ''; field = next()) {
    if (field.startsWith(':')) {
      const status = STATUSES[/[A-Z]/.exec(field)?.[0] ?? ''] ?? 'modified'
      if (status === 'renamed') next()
      statuses.set(next(), status)
    } else {
      const [added, removed, ...name] = field.split('\t')
      const place = name.join('') === '' ? { oldPath: next(), path: next() } : { path: name.join('\t') }
      const lines = added === '-' ? null : { added: Number(added), removed: Number(removed) }
      files.push({ ...place, status: statuses.get(place.path) ?? 'modified', lines })
    }
  }
  return files
}
