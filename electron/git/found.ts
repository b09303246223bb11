import { basename, dirname } from 'node:path'
import { orUndefined, type Git } from './git'
import { findProject } from './project'
import { gitFolderOf, identityOf, type Worktree } from './worktree'

/** The linked worktree that a folder is in, as one that Treeline did not make. It starts git only if there is one. */
export async function findWorktree(
  folder: string,
  gitIn: (cwd: string) => Git,
): Promise<Worktree | undefined> {
  const { root: path, trustFolder } = await findProject(folder)
  const gitFolder = await gitFolderOf(path)
  if (!gitFolder || basename(dirname(gitFolder)) !== 'worktrees') return undefined
  // A bare repository has no main checkout, and stands in for one.
  const mainCheckout = trustFolder === path ? dirname(dirname(gitFolder)) : trustFolder
  const git = gitIn(path)
  const [branch, head] = await Promise.all([
    git('branch', '--show-current'),
    git('rev-parse', '--verify', 'HEAD'),
  ])
  return {
    path,
    branch: branch || head.slice(0, 8),
    mainCheckout,
    identity: await identityOf(mainCheckout),
    base: (await orUndefined(gitIn(mainCheckout)('merge-base', 'HEAD', head))) ?? head,
    removed: false,
    isForeign: true,
  }
}
