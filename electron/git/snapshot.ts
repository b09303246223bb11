import { cp, mkdtemp, readdir, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { conflict } from '#shared/errors'
import { treeOf, WITHOUT_HOOKS } from './commit'
import { commitAt, entries, runWithStdin, ownFile, isAncestor, orUndefined, type Git } from './git'
import { copiedFiles } from './setup'
import { FROM_DISK, gitlinksOf, isCheckedOut, submodulesOf } from './submodules'
import { exists, ownBranch, readOptional, type Worktree } from './worktree'

/** An author for the commits that only save work, so that they succeed where `user.name` is not set. */
export const AS_TREELINE = ['user.name=Treeline', 'user.email=treeline@localhost']

/** For git on an index that is Treeline's own, whatever the repository sets. */
export const SCRATCH_INDEX = ['core.splitIndex=false', 'core.ignoreStat=false', 'core.safecrlf=false']

const AUTOSTASHES = ['MERGE_AUTOSTASH', 'rebase-merge/autostash', 'rebase-apply/autostash']

/** Everything in a checkout that its removal would destroy, less what git ignores. */
export interface Snapshot {
  head: string
  /** The commits that a merge which has yet to be committed brings in. */
  merging?: string[]
  /** The tree of its files. */
  files: string
  /** `head` has these very files, and no merge is under way. */
  isCommitted?: boolean
  /** The tree of its index, if that has a version of some file that neither `head` nor `files` has. */
  staged?: string
}

/** All that a worktree holds at one moment. */
export interface Work {
  worktree: Worktree
  snapshot: Snapshot
  /** The tip of the worktree's own branch. */
  branchTip: string | undefined
  /** The commits of `danglingWork`. */
  loose: string[]
}

/** Runs git on a copy of a checkout's index, or on an empty one, so that what is staged stays as it is. */
export async function withScratchIndex<T>(
  git: Git,
  start: 'copy' | 'empty',
  work: (git: Git) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'treeline-index-'))
  try {
    const index = join(folder, 'index')
    const original = start === 'copy' && (await ownFile(git, 'index'))
    // Git compares files' times with the index's own to find racy edits, so the copy keeps its time.
    if (original && (await exists(original))) await cp(original, index, { preserveTimestamps: true })
    const config = [`core.hooksPath=${folder}`, ...SCRATCH_INDEX]
    return await work(git.with({ config, variables: { GIT_INDEX_FILE: index } }))
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

/** Makes a scratch index detect edits to files that are marked assume-unchanged or skip-worktree. */
export async function unhideEdits(scratch: Git, top: string): Promise<void> {
  const [assumed, skipped]: [string[], string[]] = [[], []]
  for (const entry of await entries(scratch('ls-files', '-z', '-v'))) {
    const path = entry.slice(2)
    if (/^[hs]/.test(entry)) assumed.push(path)
    // A file that a sparse checkout leaves out has not been deleted.
    if (/^s/i.test(entry) && (await exists(join(top, path)))) skipped.push(path)
  }
  await runWithStdin(scratch, assumed, 'update-index', '--no-assume-unchanged', '-z', '--stdin')
  await runWithStdin(scratch, skipped, 'update-index', '--no-skip-worktree', '-z', '--stdin')
}

/** Takes files out of a scratch index, unless the last commit has them. */
export async function unstageNew(scratch: Git, files: string[]): Promise<void> {
  if (files.length === 0) return
  const committed = new Set(await entries(scratch('ls-tree', '-z', '-r', '--name-only', 'HEAD')))
  const added = files.filter((file) => !committed.has(file))
  await runWithStdin(scratch, added, 'update-index', '--force-remove', '-z', '--stdin')
}

export async function workIn(main: Git, worktree: Worktree): Promise<Work> {
  const { path, isForeign } = worktree
  const snapshot = await snapshotOf(main, worktree)
  const branchTip = isForeign ? undefined : await commitAt(main, `refs/heads/${ownBranch(path)}`)
  return { worktree, snapshot, branchTip, loose: await danglingWork(main.with({ cwd: path }), snapshot) }
}

/** Moves a checkout that still holds `files` to the commit of them, with whatever a hook changed. */
export async function moveToCommit(inside: Git, files: string, commit: string): Promise<void> {
  if ((await treeOf(inside, commit)) !== files) {
    await withScratchIndex(inside, 'copy', async (scratch) => {
      await scratch('read-tree', '--reset', files)
      await scratch('update-index', '-q', '--refresh')
      await scratch('read-tree', '-m', '-u', '--no-recurse-submodules', files, commit)
    })
  }
  await inside.with(WITHOUT_HOOKS)('reset', '--quiet', '--mixed', commit, '--')
}

/** Work inside a submodule is committed there and saved in the main checkout's copy of it. */
export async function snapshotOf(git: Git, worktree: Worktree): Promise<Snapshot> {
  const { path, mainCheckout, base } = worktree
  const copied = await copiedFiles(git, worktree)
  return snapshotIn(git, { top: path, original: mainCheckout, name: basename(path), base, copied })
}

interface Source {
  top: string
  /** The same folder in the main checkout. */
  original: string
  name: string
  /** The commit that it was first checked out at. */
  base: string | undefined
  copied: string[]
}

async function snapshotIn(git: Git, source: Source): Promise<Snapshot> {
  const inside = git.with({ cwd: source.top })
  const [head = '', headTree] = (await inside('rev-parse', 'HEAD', 'HEAD^{tree}')).split('\n')
  const merging = await commitsListedIn(inside, 'MERGE_HEAD')
  return withScratchIndex(inside, 'copy', async (scratch) => {
    await unstageNew(scratch, source.copied)
    // An index with conflicts makes no tree, but loses nothing either: commits hold all its versions.
    const index = await orUndefined(scratch('write-tree'))
    await unhideEdits(scratch, source.top)
    await scratch('add', '--all', '--sparse')
    await unstageNew(scratch, source.copied)
    const links = await gitlinksOf(scratch)
    const stagedLinks = links.size > 0 ? await gitlinksOf(inside) : links
    for (const [path, added] of links) {
      const commit = await saveSubmodule(git, source, path, stagedLinks.get(path) ?? added)
      if (commit !== added) await scratch('update-index', '--cacheinfo', '160000', commit, path)
    }
    const files = await scratch('write-tree')
    const isOwn =
      index && index !== files && index !== headTree && (await hasOwnVersion(inside, index, head, files))
    const isCommitted = files === headTree && merging.length === 0
    return { head, merging, files, isCommitted, staged: isOwn ? index : undefined }
  })
}

/** The commits in one of the files where git keeps the state of a merge or a rebase. */
async function commitsListedIn(git: Git, name: string): Promise<string[]> {
  return (await readOptional(await ownFile(git, name)))?.match(/\w+/g) ?? []
}

async function hasOwnVersion(git: Git, index: string, head: string, files: string): Promise<boolean> {
  const changedSince = (other: string): Promise<string[]> =>
    entries(git('diff-tree', '-z', '-r', '--name-only', '--diff-filter=d', other, index))
  const [sinceHead, sinceFiles] = await Promise.all([changedSince(head), changedSince(files)])
  const staged = new Set(sinceHead)
  return sinceFiles.some((path) => staged.has(path))
}

/** The snapshot's files as a commit on its HEAD. No branch moves to it. */
export async function commitFiles(
  git: Git,
  { head, merging = [], files, isCommitted }: Snapshot,
  message: string,
): Promise<string> {
  if (isCommitted) return head
  return git('commit-tree', files, ...[head, ...merging].flatMap((parent) => ['-p', parent]), '-m', message)
}

/**
 * Commits of what `commitFiles` leaves behind: commits made on no branch and then left, the edits that a merge or a
 * rebase has set aside, and staged versions.
 */
export async function danglingWork(inside: Git, { head, staged }: Snapshot): Promise<string[]> {
  const moves = (await orUndefined(inside('reflog', '--format=%gs', 'HEAD'))) ?? ''
  const commits: string[] = []
  for (const left of new Set(moves.match(/(?<=^checkout: moving from )[0-9a-f]{40,}/gm))) {
    const held = [head, ...commits, '--branches', '--tags', '--remotes']
    if (await orUndefined(inside('rev-list', '--max-count=1', left, '--not', ...held))) commits.push(left)
  }
  for (const name of AUTOSTASHES) commits.push(...(await commitsListedIn(inside, name)))
  if (staged) commits.push(await reproducibleCommit(inside, { head, files: staged }, 'Staged changes'))
  return commits
}

/** A commit that is the same each time it is made, so that two snapshots of unchanged files are equal. */
async function reproducibleCommit(git: Git, snapshot: Snapshot, message: string): Promise<string> {
  const date = await git('log', '--max-count=1', '--no-show-signature', '--format=%cI', snapshot.head)
  const variables = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date }
  return commitFiles(git.with({ config: AS_TREELINE, variables }), snapshot, message)
}

/** The refs that would keep these commits of a worktree's. */
export function savedRefs({ path }: Worktree, commits: string[]): Record<string, string> {
  return Object.fromEntries(commits.map((commit) => [savedRef(basename(path), commit), commit]))
}

function savedRef(name: string, commit: string): string {
  return `refs/treeline/saved/${name}-${commit.slice(0, 8)}`
}

/** A submodule's repository is deleted with the worktree. This saves its work, and gives the commit to record for it. */
async function saveSubmodule(git: Git, parent: Source, path: string, staged: string): Promise<string> {
  const top = join(parent.top, path)
  if (!(await isCheckedOut(git, top))) {
    if ((await readdir(top).catch(() => [])).every((name) => name === '.git')) return staged
    throw conflict('submodule.notCheckedOut', { path })
  }
  if (!(await submodulesOf(git, parent.top)).has(path)) throw conflict('worktree.nestedRepository', { path })
  const base =
    parent.base &&
    (await orUndefined(git.with({ cwd: parent.top })('rev-parse', '--verify', `${parent.base}:${path}`)))
  const source = { ...parent, top, original: join(parent.original, path), base, copied: [] }
  const inside = git.with({ cwd: top })
  const snapshot = await snapshotIn(git, source)
  const work = await reproducibleCommit(inside, snapshot, `Work from the worktree ${source.name}`)
  const held = await Promise.all([inside('rev-parse', '--branches'), inside('stash', 'list', '--format=%H')])
  const tips = new Set([
    work,
    ...(await danglingWork(inside, snapshot)),
    ...(held.join('\n').match(/^[\da-f]{40,}$/gm) ?? []),
  ])

  const original = (await exists(join(source.original, '.git'))) && git.with({ cwd: source.original })
  for (const tip of tips) {
    if (original && (await commitAt(original, tip))) continue
    if (tip !== work && (await isAncestor(inside, tip, work))) continue
    if (original) {
      const refspec = `${tip}:${savedRef(source.name, tip)}`
      await inside.with({ config: [FROM_DISK] })(
        'push',
        '--quiet',
        '--no-verify',
        '--no-recurse-submodules',
        source.original,
        refspec,
      )
    } else if (await inside('rev-list', '--max-count=1', tip, '--not', '--remotes'))
      throw conflict('submodule.unpushed', { path })
  }
  // A merge or a checkout moves the recorded commit on, and leaves the submodule's files where they began.
  const visited = (await inside('reflog', '--format=%H', 'HEAD')).split('\n').slice(0, -1)
  return work === base && !visited.includes(staged) ? staged : work
}
