import { mkdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { coded, type Coded } from '#shared/language/coded'
import { GitError, ownFile, orUndefined, type Git } from './git'
import { exists, gitFolderOf } from './worktree'

export const GITLINK = '160000'
/** Git refuses to clone a submodule from a path that `.gitmodules` names. These paths are Treeline's own. */
export const FROM_DISK = 'protocol.file.allow=always'

/** A checkout's submodules: their names by their paths. */
export async function submodulesOf(git: Git, top: string): Promise<Map<string, string>> {
  const file = join(top, '.gitmodules')
  if (!(await exists(file))) return new Map()
  const listing = await orUndefined(
    git('config', '-z', '--file', file, '--get-regexp', '^submodule\\..*\\.path$'),
  )
  const settings = (listing ?? '').matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g)
  return new Map(Array.from(settings, ([, name = '', path = '']) => [path, name]))
}

/** The commits of other repositories that the index holds, by their paths. */
export async function gitlinksOf(git: Git): Promise<Map<string, string>> {
  const links = (await git('ls-files', '-z', '--stage')).matchAll(/(?<=^|\0)160000 (\w+) \d\t([^\0]*)/g)
  return new Map(Array.from(links, ([, commit = '', path = '']) => [path, commit]))
}

/** Git clones a submodule first, and writes its index once every file is there. */
export async function isCheckedOut(git: Git, folder: string): Promise<boolean> {
  return (await exists(join(folder, '.git'))) && exists(await ownFile(git.with({ cwd: folder }), 'index'))
}

/**
 * Clones a new checkout's submodules from their copies in `source`, which needs no network and finds commits that
 * were never pushed. It returns a problem for each one that stays empty.
 */
export async function checkOutSubmodules(git: Git, top: string, source: string): Promise<Coded[]> {
  const names = await submodulesOf(git, top)
  if (names.size === 0) return []
  const inside = git.with({ cwd: top })
  const problems: Coded[] = []
  for (const path of (await gitlinksOf(inside)).keys()) {
    const name = names.get(path)
    if (name === undefined) continue
    const [folder, copy] = [join(top, path), join(source, path)]

    if (!(await exists(join(copy, '.git')))) {
      problems.push(coded('setup.submoduleMissing', { folder }))
      continue
    }
    try {
      const config = [FROM_DISK, `submodule.${name}.url=${copy}`, `submodule.${name}.active=true`]
      await inside.with({ config })(
        '--literal-pathspecs',
        'submodule',
        'update',
        '--checkout',
        '--no-fetch',
        '--',
        path,
      )
      const origin = await orUndefined(git.with({ cwd: copy })('config', 'remote.origin.url'))
      if (origin) await git.with({ cwd: folder })('config', 'remote.origin.url', origin)
      problems.push(...(await checkOutSubmodules(git, folder, copy)))
    } catch (error) {
      if (!(error instanceof GitError)) throw error
      problems.push(coded('setup.submoduleFailed', { folder, cause: error.coded }))
      if (!(await isCheckedOut(git, folder))) await removeClone(folder)
    }
  }
  return problems
}

/** To git, a clone that was never checked out is one whose files have all been deleted. */
async function removeClone(folder: string): Promise<void> {
  const gitFolder = await gitFolderOf(folder)
  if (!gitFolder) return
  for (const each of [folder, gitFolder]) await rm(each, { recursive: true, force: true })
  await mkdir(folder)
}
