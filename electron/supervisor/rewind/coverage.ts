// What a session's checkpoints are of. An area is a folder, or a single file that no folder's snapshot holds.
import { dirname, join, relative } from 'node:path'
import type { Environment } from '#shared/session-options'
import { FileReader } from '../../git/checkpoints/file-reader'
import { toRaw } from '../../git/checkpoints/plumbing'
import { EMPTY_TREE, type Snapshot, type Vault } from '../../git/checkpoints/vault'
import { isAmong } from '../../git/paths'
import { isWithin } from '../../platform/paths'
import type { FolderState } from '../store/checkpoints'

export interface Coverage {
  vault: Vault
  /** The lead's first, and the others in the order in which they came to be covered. */
  folders: string[]
  files: string[]
  /** The lead's worktree, if its work is put away. What is there now is another session's. */
  putAway?: string
  env: Environment
}

export function areasOf({ folders, files }: Coverage): string[] {
  return [...folders, ...files]
}

/** The one area that answers for a file, where several overlap. */
export function areaOf({ folders, files }: Coverage, file: string): string | undefined {
  return files.includes(file) ? file : folders.find((folder) => holds(folder, file))
}

/** The folder that the paths in an area's snapshots start from. */
export function rootOf({ files }: Coverage, area: string): string {
  return files.includes(area) ? dirname(area) : area
}

/** A worktree lies inside its repository's folder, and is no part of it. */
export function holds(folder: string, path: string): boolean {
  return isWithin(path, folder) && !isWithin(path, join(folder, '.claude', 'worktrees'))
}

/** Whether one of these states has the file, or shows that it did not exist. */
export async function isKept(
  { vault, env }: Coverage,
  states: FolderState[],
  file: string,
): Promise<boolean> {
  if (states.some(({ folder }) => folder === file)) return true
  const { folder = '', snapshot } = states.find((state) => holds(state.folder, file)) ?? {}
  if (!snapshot) return false
  const path = relative(folder, file)
  const { leftOut } = await vault.notesOf(snapshot)
  // A repository may track a file in a folder that it ignores.
  return !isAmong(new Set(leftOut), toRaw(path)) || vault.has(snapshot, path, env)
}

/** What its folder's snapshots knew of a file that becomes an area of its own. Nothing, if none of them held it. */
export async function pastOf(
  coverage: Coverage,
  file: string,
  statesOf: (folder: string) => FolderState[],
): Promise<FolderState[]> {
  const folder = areaOf(coverage, file)
  if (!folder || folder === file) return []
  const reader = new FileReader(coverage.vault, file)
  const versions = new Map<string, Snapshot | undefined>()
  const past: FolderState[] = []
  for (const { momentId, snapshot: whole } of statesOf(folder)) {
    if (!whole) continue
    const key = whole.tree + whole.notes
    if (!versions.has(key)) versions.set(key, await reader.within(whole, folder, coverage.env))
    const snapshot = versions.get(key)
    if (snapshot) past.push({ momentId, folder: file, snapshot, fault: null })
  }
  return past.every(({ snapshot }) => snapshot?.tree === EMPTY_TREE) ? [] : past
}
