import { constants } from 'node:fs'
import { cp, lstat, mkdir, readFile, readlink, realpath, rm, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { deleteWorktree, makeRoomFor } from './add'
import { WITHOUT_HOOKS } from './commit'
import { entries, ownFile, orUndefined, type Git } from './git'
import { copiedFiles, listIgnored } from './setup'
import { emptyTrash, exists, type Worktree } from './worktree'

/** A checkout for hooks and checks to run in, so that they touch nobody's work. It holds nothing of its own. */
export interface Scratch {
  path: string
  mainCheckout: string
}

/** It lies beside the worktrees, where relative paths lead to the same places. No worktree's name starts with a dot. */
export function planScratch({ mainCheckout }: Worktree, id: string): Scratch {
  return { mainCheckout, path: join(mainCheckout, '.claude', 'worktrees', `.scratch-${id}`) }
}

export async function addScratch(main: Git, { path }: Scratch, commit: string): Promise<void> {
  await makeRoomFor(path)
  await main.with(WITHOUT_HOOKS)('worktree', 'add', '--quiet', '--detach', '--no-checkout', path, commit)
}

export async function deleteScratch(main: Git, { path }: Scratch): Promise<void> {
  await deleteWorktree(main, path)
  await emptyTrash(path)
}

/** A hook in the sandbox may have left a link there, which must not lead this write out of it. */
export async function replaceFile(path: string, text: string | Buffer, mode?: number): Promise<void> {
  await rm(path, { force: true })
  await writeFile(path, text, { flag: 'wx', mode })
}

/** Makes it look as if `tree` had been staged on `parents`, with nothing else changed. Ignored files stay. */
export async function stage(
  inside: Git,
  tree: string,
  [head, ...merging]: [string, ...string[]],
): Promise<void> {
  const git = inside.with(WITHOUT_HOOKS)
  await git('update-ref', '--no-deref', 'HEAD', head)
  await git('read-tree', '--reset', '-u', '--no-recurse-submodules', tree)
  await git('clean', '--quiet', '--force', '-d')
  const mergeHead = await ownFile(git, 'MERGE_HEAD')
  await (merging.length > 0
    ? replaceFile(mergeHead, `${merging.join('\n')}\n`)
    : rm(mergeHead, { force: true }))
}

/**
 * Copies what git ignores in the worktree, such as `node_modules`, or only what `.worktreeinclude` put there. With
 * links in place of copies, a check could write to the worktree, and a workspace's packages would resolve to it.
 */
export async function copyIgnored(
  git: Git,
  worktree: Worktree,
  { path }: Scratch,
  which: 'all' | 'included',
  signal: AbortSignal,
): Promise<void> {
  const inside = git.with({ cwd: worktree.path })
  const [files, links] = [new Set<string>(), new Set<string>()]
  // A server may have left a socket or a pipe behind. What the checkout has already stays.
  const isCopied = async (file: string, copy: string): Promise<boolean> => {
    const stats = await lstat(file)
    if (stats.isDirectory()) return true
    if (!(stats.isFile() || stats.isSymbolicLink()) || (await exists(copy))) return false
    ;(stats.isFile() ? files : links).add(copy)
    return true
  }
  const ignored = which === 'all' ? await listIgnored(inside, '--exclude-standard', '--directory') : []
  for (const entry of new Set([...ignored, ...(await copiedFiles(git, worktree))])) {
    const source = join(worktree.path, entry)
    if (entry.startsWith('.claude/worktrees/') || !(await exists(source))) continue
    await mkdir(dirname(join(path, entry)), { recursive: true })
    await cp(source, join(path, entry), {
      recursive: true,
      force: false,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter: (file, copy) => !signal.aborted && isCopied(file, copy),
    })
    signal.throwIfAborted()
  }
  await repoint(git, worktree.path, path, files, links)
}

/**
 * Makes copies that name the folder `from` name `to` instead. Installs are full of absolute paths, such as a virtual
 * environment's scripts and `.pth` files, through which a check would run the worktree's code and not the result's.
 */
async function repoint(
  git: Git,
  from: string,
  to: string,
  files: Set<string>,
  links: Set<string>,
): Promise<void> {
  const names = [...new Set([from, await realpath(from)])]
  const moved = (bytes: Buffer): Buffer => names.reduce((all, name) => replaceFolder(all, name, to), bytes)
  for (const link of links) {
    const target = await readlink(link, 'buffer')
    if (moved(target).equals(target)) continue
    await rm(link)
    await symlink(moved(target), link)
  }
  if (files.size === 0) return
  const search = ['grep', '--no-index', '-z', '-l', '-I', '-F', ...names.flatMap((name) => ['-e', name])]
  const found = (await orUndefined(entries(git.with({ cwd: to })(...search)))) ?? []
  for (const file of found.map((each) => join(to, each)).filter((each) => files.has(each))) {
    const [bytes, { mode }] = await Promise.all([readFile(file), lstat(file)])
    await replaceFile(file, moved(bytes), mode)
  }
}

/** Spares a longer name, such as `fix-2` for `fix`. Latin-1 leaves every other byte as it is. */
function replaceFolder(bytes: Buffer, from: string, to: string): Buffer {
  const latin1 = (data: Buffer | string): string => Buffer.from(data).toString('latin1')
  const text = latin1(bytes)
  const replaced = text.replaceAll(latin1(from), (name, at: number) =>
    /[\w.\x80-\xff-]/.test(text.charAt(at + name.length)) ? name : latin1(to),
  )
  return Buffer.from(replaced, 'latin1')
}
