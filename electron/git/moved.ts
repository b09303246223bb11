import { readdir } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { isWithin, lineage } from '../platform/paths'
import { exists, gitFolderOf, identityOf, type Worktree } from './worktree'

/**
 * Where a worktree's main checkout has gone: under a new name of its own or of a folder above it, or at one of the
 * `known` folders that the user has started sessions in.
 */
export async function findMoved(worktree: Worktree, known: string[]): Promise<string | undefined> {
  const { path, mainCheckout, identity } = worktree
  const used = new Set(known.flatMap(lineage))
  for (const candidate of [...(await renameCandidates(mainCheckout)), ...used]) {
    if (identity !== undefined && (await identityOf(candidate)) === identity) return candidate
  }
  // A move to another disk is a copy. So is a backup, which is why only a folder in use will do.
  for (const candidate of used) {
    const linked = await gitFolderOf(moved(path, mainCheckout, candidate)).catch(() => undefined)
    if (linked && isWithin(linked, mainCheckout)) return candidate
  }
  return undefined
}

async function renameCandidates(folder: string): Promise<string[]> {
  let gone = folder
  while (dirname(gone) !== gone && !(await exists(dirname(gone)))) gone = dirname(gone)
  const siblings = await readdir(dirname(gone), { withFileTypes: true }).catch(() => [])
  return siblings
    .filter((each) => each.isDirectory())
    .map(({ name }) => moved(folder, gone, join(dirname(gone), name)))
}

/** A path after the folder `from` has become `to`. */
export function moved(path: string, from: string, to: string): string {
  return isWithin(path, from) ? join(to, relative(from, path)) : path
}

export function movedWorktree(worktree: Worktree, to: string): Worktree {
  const { path, mainCheckout: from, outcome } = worktree
  return {
    ...worktree,
    path: moved(path, from, to),
    mainCheckout: to,
    outcome: movedOutcome(outcome, from, to),
  }
}

export function movedOutcome(outcome: Worktree['outcome'], from: string, to: string): Worktree['outcome'] {
  if (!outcome?.ignored) return outcome
  return { ...outcome, ignored: { ...outcome.ignored, folder: moved(outcome.ignored.folder, from, to) } }
}
