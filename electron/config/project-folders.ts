import { join } from 'node:path'
import { inMainCheckout, type Context } from './context'
import { listFolder } from './reading/folders'

/**
 * The project's `.claude/<name>` folders, nearest first. The user's own folder is never one of them. A
 * worktree lacks whatever was not committed, so where it has no such folder its main checkout's stands in.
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
