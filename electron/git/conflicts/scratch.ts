import { mkdir, mkdtemp, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gitPath, type Git, type GitOptions } from '../git'
import { AS_TREELINE, SCRATCH_INDEX } from '../snapshot'

/** Fixed, so that equal work is one commit. It is late because git looks for a merge base from the newest commit down. */
const DATE = '@4000000000 +0000'
const TEXT_MERGE = 'git merge-file %A %O %B'

/** A folder outside the repository for all that comparing its worktrees writes. */
export interface Scratch {
  folder: string
  /** With these, git reads the repository's objects, writes its own in `folder`, and starts no program of the repository's. */
  options: GitOptions
}

export async function createScratch(main: Git, parent: string): Promise<Scratch> {
  const [own, replaced] = await Promise.all([gitPath(main, 'objects'), withoutOwnPrograms(main)])
  await mkdir(parent, { recursive: true, mode: 0o700 })
  const folder = await mkdtemp(join(parent, 'repository-'))
  const objects = join(folder, 'objects')
  await mkdir(join(objects, 'info'), { recursive: true })
  await writeFile(join(objects, 'info', 'alternates'), `${own}\n`)
  const config = [
    ...AS_TREELINE,
    ...replaced,
    `core.hooksPath=${folder}`,
    ...SCRATCH_INDEX,
    'core.fsync=none',
  ]
  const variables = {
    GIT_OBJECT_DIRECTORY: objects,
    GIT_NO_LAZY_FETCH: '1',
    GIT_AUTHOR_DATE: DATE,
    GIT_COMMITTER_DATE: DATE,
  }
  return { folder, options: { config, variables } }
}

/** The size of the objects that have been written to the scratch that `git` uses. */
export async function kilobytesWritten(git: Git): Promise<number> {
  return Number(/^size: (\d+)/m.exec(await git('count-objects', '--verbose'))?.[1] ?? 0)
}

export function commitOf(git: Git, tree: string, parents: string[]): Promise<string> {
  return git('commit-tree', '--no-gpg-sign', '-m', 'Trial', ...parents.flatMap((id) => ['-p', id]), tree)
}

/** Settings that turn off the filters and merge drivers which the repository defines. The user's own still run. */
async function withoutOwnPrograms(git: Git): Promise<string[]> {
  const listing = await git('config', '-z', '--list', '--show-scope')
  const own = listing.matchAll(
    /(?<=^|\0)(?:local|worktree)\0(filter\.[^\n\0]+|merge\.[^\n\0]+\.driver)\n?([^\0]*)/g,
  )
  return [...own].flatMap(([, key = '', value]) => {
    // Git would read such a name as another setting, and leave the program on.
    if (key.includes('=')) throw new Error(`The setting ${key} cannot be turned off.`)
    if (key.startsWith('filter.')) return `${key}=`
    // `true` is the usual driver for keeping one side.
    return value === 'true' ? [] : `${key}=${TEXT_MERGE}`
  })
}
