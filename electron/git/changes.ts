import { devNull } from 'node:os'
import {
  MAX_DIFF_LINES,
  MAX_DIFF_MEGABYTES,
  type ChangedFile,
  type WorkSummary,
  type WorktreeStanding,
} from '#shared/review'
import { commitAt, orUndefined, type Git } from './git'
import { defaultTarget } from './merge'
import { copiedFiles, listIgnored } from './setup'
import { unstageNew, unhideEdits, withScratchIndex } from './snapshot'
import type { Worktree } from './worktree'

/** A folder at a session's start, and the same with only that session's changes. */
export interface Trees {
  /** Runs in the repository that holds them. */
  git: Git
  from: string
  to: string
  /** The files that someone else has changed too, or may have. */
  shared: ReadonlySet<string>
}

export interface Checkout {
  top: string
  /** Runs at `top`. */
  git: Git
  worktree: Worktree | null
  /** What to compare with, in place of where the work began. */
  since?: string
  /** Compared in place of the checkout's own files and commits. */
  trees?: Trees
}

type Diff = (...args: string[]) => Promise<string>

const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-color', '--find-renames', '--submodule=short']
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' }

export function changedFiles(checkout: Checkout): Promise<ChangedFile[]> {
  return withDiff(checkout, async (diff) => parseListing(await diff('-z', '--raw', '--numstat', '--')))
}

export async function diffOf(checkout: Checkout, paths: string[]): Promise<string | null> {
  const patch = await withDiff(checkout, (diff) => diff('--unified=3', '--', ...paths))
  return patch.split('\n').length > MAX_DIFF_LINES ? null : patch
}

export function summaryOf(files: ChangedFile[]): WorkSummary | undefined {
  const sum = (side: 'added' | 'removed'): number =>
    files.reduce((total, { lines }) => total + (lines?.[side] ?? 0), 0)
  return files.length > 0 ? { files: files.length, added: sum('added'), removed: sum('removed') } : undefined
}

export async function worktreeStatus(git: Git, worktree: Worktree): Promise<WorktreeStanding> {
  const main = git.with({ cwd: worktree.mainCheckout })
  const [target, ignored] = await Promise.all([
    defaultTarget(main, worktree),
    listIgnored(git, '--exclude-standard', '--directory'),
  ])
  return {
    branch: worktree.branch,
    target,
    ignored,
    isForeign: worktree.isForeign ?? false,
  }
}

/**
 * Calls `work` with a `git diff` that includes untracked files and runs no program that the repository configures.
 * In a worktree it shows what a merge would bring.
 */
export async function withDiff<T>(
  checkout: Checkout,
  work: (diff: Diff, base: string) => Promise<T>,
  textMegabytes = MAX_DIFF_MEGABYTES,
): Promise<T> {
  const { top, git, worktree, trees } = checkout
  const config = [`core.bigFileThreshold=${textMegabytes}m`, 'diff.suppressBlankEmpty=false']
  if (trees) {
    const { from, to } = trees
    const vault = trees.git.with({ config })
    return work((...args) => vault('--literal-pathspecs', 'diff', ...PLAIN_DIFF, from, to, ...args), from)
  }
  const [base, filters] = await Promise.all([checkout.since ?? baseOf(checkout), ownFilters(git)])
  const options = ['--literal-pathspecs', ...filters.map((key) => `--config-env=${key}=TREELINE_BLANK`)]
  const variables = { TREELINE_BLANK: '' }
  return withScratchIndex(git.with({ config, variables }), 'copy', async (scratch) => {
    if (worktree) await unhideEdits(scratch, top)
    // This fails on a nested repository with no commit, but has added everything else by then.
    await orUndefined(scratch(...options, 'add', '--all', '--sparse', '--intent-to-add', '--ignore-errors'))
    if (worktree) await unstageNew(scratch, await copiedFiles(git, worktree))
    const submodules = `--ignore-submodules=${worktree ? 'none' : 'dirty'}`
    return work((...args) => scratch(...options, 'diff', ...PLAIN_DIFF, submodules, base, ...args), base)
  })
}

/** The settings of the filters that the repository defines. The user's own, such as Git LFS, still run. */
async function ownFilters(git: Git): Promise<string[]> {
  const listing = await git('config', '--list', '--show-scope', '--name-only')
  return listing.match(/(?<=^(?:local|worktree)\t)filter\..+/gm) ?? []
}

/** As the main checkout names it. */
function targetRef({ target }: Worktree): string {
  return target ? `refs/heads/${target}` : 'HEAD'
}

async function baseOf({ git, worktree }: Checkout): Promise<string> {
  if (worktree) {
    // What the worktree has since taken from its target is not its own work.
    const target = await commitAt(git.with({ cwd: worktree.mainCheckout }), targetRef(worktree))
    const earlier = [worktree.base, target, worktree.landed].filter((commit) => commit !== undefined)
    return (await orUndefined(git('merge-base', 'HEAD', ...earlier))) ?? worktree.base
  }
  return (await commitAt(git, 'HEAD')) ?? git('hash-object', '-t', 'tree', devNull)
}

/** Git lists every file's status, and then their counts. A rename's two paths follow as fields of their own. */
export function parseListing(listing: string): ChangedFile[] {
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
