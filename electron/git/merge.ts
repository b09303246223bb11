import { lstat, readdir, readFile, realpath, rm, rmdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { conflict } from '#shared/errors'
import { firstFew } from '#shared/language/coded'
import { treeOf } from './commit'
import { checkoutsOf, commitAt, entries, GitError, runWithStdin, isBare, orUndefined, type Git } from './git'
import { withScratchIndex } from './snapshot'
import { GITLINK } from './submodules'
import { exists, readOptional, worktreeRecordsOf, type Worktree } from './worktree'

/** A branch's move to a descendant of its tip. Planning one changes no ref and no checkout. */
export interface FastForward {
  branch: string
  /** The checkout that is on the branch, whose files move with it. There may be none. */
  checkout: string | null
  from: string
  to: string
}

export type Target = Omit<FastForward, 'to'>

interface Version {
  mode: string
  id: string
}

interface Change {
  path: string
  before: Version
  after: Version
}

const ABSENT = '000000'

/** Where a worktree is merged unless the user chooses. Null if that branch is gone, or the main checkout is on none. */
export async function defaultTarget(main: Git, { target }: Worktree): Promise<string | null> {
  if (target) return (await commitAt(main, `refs/heads/${target}`)) ? target : null
  return (await main('branch', '--show-current')) || null
}

/** How many of the commits that the worktree started with the branch lacks, less those that it has yet to pull. */
export async function inheritedCommits(
  main: Git,
  { landed, base }: Worktree,
  branch: string,
  { squash = false } = {},
): Promise<number> {
  const [tip, start] = [`refs/heads/${branch}`, landed ?? base]
  const range = [`${tip}...${start}`, `^refs/remotes/origin/${branch}`]
  // After `git pull --rebase` the branch has the same changes in other commits.
  const count = Number(
    (await orUndefined(
      main('rev-list', '--count', '--cherry-pick', '--right-only', '--ignore-missing', ...range),
    )) ?? 0,
  )
  if (count === 0 || !squash) return count
  // A squash brings only their changes, which the branch may have from an earlier squash.
  const merged = await orUndefined(mergeTrees(main, tip, start))
  return merged?.isClean && merged.tree === (await treeOf(main, tip)) ? 0 : count
}

/** The branch that a merge goes into, as it stands. By default it is the main checkout's. */
export async function mergeTarget(main: Git, mainCheckout: string, wanted?: string): Promise<Target> {
  const current = await main('branch', '--show-current')
  const branch = wanted ?? current
  if (!branch) throw conflict('merge.detached')
  const from = await orUndefined(main('show-ref', '--verify', '--hash', `refs/heads/${branch}`))
  if (!from) throw conflict('merge.noBranch', { branch })
  // Git lists a main checkout whose `.git` is kept elsewhere under the wrong folder.
  if (branch === current && !(await isBare(main))) return { branch, checkout: mainCheckout, from }
  if (await isBeingRebased(main, branch)) throw conflict('merge.targetRebasing', { branch })
  const [checkout] = await checkoutsOf(main, branch)
  return { branch, checkout: checkout && (await exists(checkout)) ? checkout : null, from }
}

/** No checkout is on such a branch, and `git rebase --abort` would put it back to before the merge. */
async function isBeingRebased(main: Git, branch: string): Promise<boolean> {
  const records = await worktreeRecordsOf(main)
  const linked = (await readdir(records).catch(() => [])).map((name) => join(records, name))
  const files = [dirname(records), ...linked].flatMap((folder) =>
    ['rebase-merge', 'rebase-apply'].map((state) => join(folder, state, 'head-name')),
  )
  return (await Promise.all(files.map(readOptional))).some((name) => name?.trim() === `refs/heads/${branch}`)
}

/** Merges two commits without a checkout. Conflicts are left marked in the tree's files. */
export async function mergeTrees(
  git: Git,
  a: string,
  b: string,
): Promise<{ tree: string; conflicts: string[]; isClean: boolean }> {
  let isClean = true
  const output = await git('merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', a, b).catch(
    (error: unknown) => {
      // On a conflict git fails, and lists the files after the tree. A conflict over a renamed folder may have none.
      if (!(error instanceof GitError && error.stdout)) throw error
      isClean = false
      return error.stdout
    },
  )
  const [tree = '', ...paths] = output.split('\0').filter(Boolean)
  // Git moves a file that is in the way of a folder to a name with its commit in it.
  const named = paths.map((path) => path.replace(`~${a}`, '').replace(`~${b}`, ''))
  return { tree, conflicts: [...new Set(named)], isClean }
}

/** The paths in which a checkout's index has a conflict. */
export function unmergedIn(inside: Git): Promise<string[]> {
  return entries(inside('diff-files', '-z', '--name-only', '--diff-filter=U'))
}

/** Makes sure that the files to be changed are as `from` has them, which `undoFastForward` relies on. */
export async function checkFastForward(git: Git, move: FastForward): Promise<void> {
  const { branch, checkout } = move
  if (checkout === null) return
  const inside = git.with({ cwd: checkout })
  const changes = await changesOf(inside, move)
  const status = inside(
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=no',
    '--ignore-submodules=all',
  )
  const edited = new Set((await entries(status)).map((entry) => entry.slice(3)))
  const clashes = changes.map(({ path }) => path).filter((path) => edited.has(path))
  if (clashes.length > 0) throw conflict('merge.dirty', { branch, paths: firstFew(clashes) })
  const onDisk = await versionsOnDisk(inside, checkout, changes)
  if (onDisk.size === 0) return
  // `git status` shows neither an ignored file nor an edit to one that is marked assume-unchanged.
  const inTheWay = changes
    .filter(({ path, before }) => before.mode === ABSENT && onDisk.has(path))
    .map(({ path }) => path)
  const hidden = new Set(
    (await entries(inside('ls-files', '-z', '-v'))).flatMap((entry) =>
      entry.startsWith('H') ? [] : entry.slice(2),
    ),
  )
  for (const { path, before } of changes) {
    if (hidden.has(path) && onDisk.has(path) && onDisk.get(path)?.id !== before.id) inTheWay.push(path)
  }
  if (inTheWay.length > 0) throw conflict('merge.overwrites', { paths: firstFew(inTheWay) })
}

export async function fastForward(git: Git, move: FastForward): Promise<void> {
  const { branch, checkout, from, to } = move
  if (checkout === null) {
    await git('update-ref', '-m', 'merge: Fast-forward', `refs/heads/${branch}`, to, from)
    return
  }
  const inside = git.with({ cwd: checkout })
  if ((await inside('branch', '--show-current')) !== branch) throw conflict('merge.leftBranch', { branch })
  await inside('merge', '--quiet', '--ff-only', '--no-overwrite-ignore', '--no-autostash', '--no-squash', to)
}

/** Git leaves a submodule at its old commit, where the user's next `commit -a` would undo the merge's change. */
export async function followSubmodules(git: Git, move: FastForward): Promise<void> {
  const { checkout } = move
  if (checkout === null || !(await exists(join(checkout, '.gitmodules')))) return
  for (const { path, before, after } of await changesOf(git, move)) {
    const folder = join(checkout, path)
    if (before.mode !== GITLINK || after.mode !== GITLINK || !(await exists(join(folder, '.git')))) continue
    const inside = git.with({ cwd: folder })
    if ((await commitAt(inside, 'HEAD')) !== before.id) continue
    // Git refuses if that would overwrite an edit of the user's.
    if ((await orUndefined(inside('checkout', '--quiet', '--detach', after.id))) !== undefined)
      await followSubmodules(inside, { ...move, checkout: folder, from: before.id, to: after.id })
  }
}

/**
 * Git writes the files, then the index, then the branch. If it was cut short, this puts back each file that it
 * had deleted, written or partly written. A file with any other content was edited since, and stays.
 */
export async function undoFastForward(git: Git, move: FastForward): Promise<void> {
  const { checkout, from, to } = move
  if (checkout === null || !(await exists(checkout))) return
  const inside = git.with({ cwd: checkout })
  if ((await commitAt(inside, 'HEAD')) !== from) return
  const changes = await changesOf(inside, move)

  const unlikeTarget = new Set(await entries(inside('diff-index', '-z', '--cached', '--name-only', to)))
  const staged = changes.filter(({ path }) => !unlikeTarget.has(path))
  const oldEntries = staged.map(({ path, before }) => `${before.mode} ${before.id}\t${path}`)
  await runWithStdin(inside, oldEntries, 'update-index', '-z', '--index-info')

  const onDisk = await versionsOnDisk(inside, checkout, changes)
  for (const { path, before, after } of changes) {
    const found = onDisk.get(path)
    if (!found || (found.id === before.id && (found.mode === before.mode || after.id !== before.id))) continue
    const isWritten =
      found.id === after.id || (isFile(after) && (await isPartlyWritten(inside, checkout, path, after)))
    if (isWritten) await removeFile(checkout, path)
  }
  const deleted = new Set(await entries(inside('ls-files', '-z', '--deleted')))
  const missing = changes
    .filter(({ path, before }) => isFile(before) && deleted.has(path))
    .map(({ path }) => path)
  await runWithStdin(inside, missing, 'checkout-index', '--index', '-z', '--stdin')
}

function isFile({ mode }: Version): boolean {
  return mode !== ABSENT && mode !== GITLINK
}

async function isPartlyWritten(git: Git, checkout: string, path: string, { id }: Version): Promise<boolean> {
  // The write may have stopped in the middle of a character.
  const start = (await readFile(join(checkout, path), 'utf8').catch(() => undefined))?.replace(/\uFFFD$/, '')
  if (start === undefined) return false
  return start === '' || `${await git('cat-file', '--filters', `--path=${path}`, id)}\n`.startsWith(start)
}

async function removeFile(top: string, path: string): Promise<void> {
  await rm(join(top, path))
  try {
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) await rmdir(join(top, folder))
  } catch {
    // The folder holds other files.
  }
}

async function changesOf(git: Git, { from, to }: FastForward): Promise<Change[]> {
  const listing = await git('diff-tree', '-z', '-r', '--no-renames', '--ignore-submodules=none', from, to)
  return Array.from(
    listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0/g),
    ([, oldMode = '', newMode = '', oldId = '', newId = '', path = '']) => ({
      path,
      before: { mode: oldMode, id: oldId },
      after: { mode: newMode, id: newId },
    }),
  )
}

/** What git would store for those of the paths that are files or links now. */
async function versionsOnDisk(git: Git, top: string, changes: Change[]): Promise<Map<string, Version>> {
  const files: string[] = []
  for (const { path } of changes) {
    const file = join(top, path)
    const stats = await lstat(file).catch(() => undefined)
    if (stats && !stats.isDirectory() && (await realpath(dirname(file))) === dirname(file)) files.push(path)
  }
  if (files.length === 0) return new Map()
  const listing = await withScratchIndex(git, 'empty', async (scratch) => {
    await runWithStdin(scratch, files, 'update-index', '--add', '--info-only', '-z', '--stdin')
    return scratch('ls-files', '-z', '--stage')
  })
  const found = listing.matchAll(/(\d+) (\w+) 0\t([^\0]*)\0/g)
  return new Map(Array.from(found, ([, mode = '', id = '', path = '']) => [path, { mode, id }]))
}
