import type { Git } from '../git'
import { mergeTrees } from '../merge'
import { foldersAbove } from '../paths'
import { commitOf } from './scratch'

/** A worktree's work as it would land on its target. */
export interface Trial {
  /** The commit of the work alone. */
  work: string
  target: string
  /** The merge of the two, with any conflict left marked in its files. */
  landed: string
  /** The paths in which it conflicts with the target. */
  conflicts: string[]
  /** What landing would change. */
  changes: Changes
  /** What the target has changed since the work began. */
  incoming: Changes
}

export interface Changes {
  /** Both of a renamed file's, each with git's modes and ids for before and after, and its status. */
  paths: Map<string, string>
  /** Every folder above them, and above those that were added or deleted. */
  folders: Record<'all' | 'added' | 'deleted', Set<string>>
}

export async function tryOnTarget(git: Git, work: string, target: string): Promise<Trial> {
  if (work === target) return { work, target, landed: work, conflicts: [], changes: NONE, incoming: NONE }
  const { tree, conflicts } = await mergeTrees(git, target, work)
  return {
    work,
    target,
    landed: await commitOf(git, tree, [target, work]),
    conflicts,
    changes: await changesBetween(git, target, tree),
    incoming: await changesBetween(git, work, tree),
  }
}

/**
 * All that the merge of two trials depends on, so that it is not repeated when other files change, in them or in the
 * target. Undefined where they are sure to merge.
 */
export function meetingOf(a: Trial, b: Trial): string | undefined {
  const reaches = (one: Changes, other: Changes): boolean =>
    !other.folders.all.isDisjointFrom(one.paths) ||
    // One may have renamed the folder that the other adds to.
    !one.folders.deleted.isDisjointFrom(other.folders.added)
  const whole = a.landed + b.landed
  if (reaches(a.changes, b.changes) || reaches(b.changes, a.changes)) return whole
  const shared = [...a.changes.paths.keys()].filter((path) => b.changes.paths.has(path))
  if (shared.length === 0) return undefined
  // A file that is added or deleted may be half of a rename, which draws others in.
  const isPlain = ({ changes, conflicts }: Trial): boolean =>
    shared.every((path) => changes.paths.get(path)?.endsWith('M') && !conflicts.includes(path))
  if (!isPlain(a) || !isPlain(b)) return whole
  const versions = [a, b].map(({ changes, incoming }) => [
    shared.map((path) => changes.paths.get(path)),
    [...incoming.paths].filter(([path]) => path.endsWith('.gitattributes')),
  ])
  return JSON.stringify([shared, versions])
}

/** The paths in which one would conflict once the other has landed, less what is only a conflict with the target. */
export async function conflictsBetween(git: Git, a: Trial, b: Trial): Promise<string[]> {
  const { conflicts } = await mergeTrees(git, a.landed, b.landed)
  const marked = new Set([...a.conflicts, ...b.conflicts])
  if (!conflicts.some((path) => marked.has(path))) return conflicts
  // The marks of a conflict with the target differ even where the two agree, so there the two are merged alone.
  const direct = new Set((await mergeTrees(git, a.work, b.work)).conflicts)
  return conflicts.filter((path) => !marked.has(path) || direct.has(path))
}

const NONE = changesOf('')

async function changesBetween(git: Git, from: string, to: string): Promise<Changes> {
  return changesOf(
    await git('diff-tree', '-z', '-r', '--raw', '--no-renames', '--ignore-submodules=none', from, to),
  )
}

function changesOf(listing: string): Changes {
  const changed = Array.from(listing.matchAll(/([^\0]+)\0([^\0]+)\0/g), ([, versions = '', path = '']) => ({
    versions,
    status: versions.at(-1),
    path,
  }))
  const above = (only?: string): Set<string> =>
    new Set(changed.flatMap(({ status, path }) => (status === (only ?? status) ? foldersAbove(path) : [])))
  return {
    paths: new Map(changed.map(({ path, versions }) => [path, versions])),
    folders: { all: above(), added: above('A'), deleted: above('D') },
  }
}
