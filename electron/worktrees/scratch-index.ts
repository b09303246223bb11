import { cp, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '#shared/session-options'
import { gitIn, type Git } from './git'
import { exists } from './worktree'

/** Runs git on a copy of a checkout's index, so that what its user has staged stays as it is. */
export async function withScratchIndex<T>(
  top: string,
  env: Environment,
  work: (git: Git) => Promise<T>,
): Promise<T> {
  const original = await gitIn(top, env)('rev-parse', '--path-format=absolute', '--git-path', 'index')
  const folder = await mkdtemp(join(tmpdir(), 'treeline-index-'))
  try {
    const index = join(folder, 'index')
    // Git goes by the index's own time to tell which files may have changed unseen.
    if (await exists(original)) await cp(original, index, { preserveTimestamps: true })
    const git = gitIn(top, env, { GIT_INDEX_FILE: index })
    return await work((...args) =>
      git('-c', `core.hooksPath=${folder}`, '-c', 'core.splitIndex=false', ...args),
    )
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}
