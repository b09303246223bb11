import { basename, dirname, join } from 'node:path'
import { gitIn } from '../git/git'
import { exists } from '../git/worktree'
import { inMainCheckout, type Context } from './context'
import type { Project } from '../git/project'
import { listFolder } from './reading/folders'

// A worktree lacks whatever was not committed, so some of its configuration comes from its main checkout.

/**
 * The project's `.claude/<name>` folders, nearest first. The user's own folder is never one of them. Where a
 * worktree has no such folder, its main checkout's stands in.
 */
export async function projectFoldersNamed(name: string, context: Context): Promise<string[]> {
  const found = await Promise.all(
    context.projectFolders.map(async (folder) => {
      const main = inMainCheckout(folder, context)
      const isLacking = main !== folder && (await listFolder(join(folder, '.claude', name), [])).length === 0
      const claudeFolder = join(isLacking ? main : folder, '.claude')
      return context.userFolders.includes(claudeFolder) ? [] : [join(claudeFolder, name)]
    }),
  )
  return found.flat()
}

/**
 * Where to read a project's file. A worktree that lacks it borrows the main checkout's, unless that one is
 * committed, and so belongs to another branch.
 */
export async function ownOrBorrowed(path: string, project: Project & Pick<Context, 'env'>): Promise<string> {
  const main = inMainCheckout(path, project)
  if (main === path || (await exists(path)) || !(await exists(main))) return path
  const listing = gitIn(dirname(main), project.env)('ls-tree', 'HEAD', '--', basename(main))
  return (await listing.catch(() => '')) ? path : main
}
