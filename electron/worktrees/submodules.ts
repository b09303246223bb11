import { join } from 'node:path'
import { messageOf } from '#shared/errors'
import { entries, GitError, orNothing, type Git } from './git'
import { exists } from './worktree'

export const GITLINK = '160000'
/** Git refuses to clone a submodule from a path that `.gitmodules` names. These paths are Treeline's own. */
export const FROM_DISK = 'protocol.file.allow=always'

/** A checkout's submodules: their names by their paths. */
export async function submodulesOf(git: Git, top: string): Promise<Map<string, string>> {
  const file = join(top, '.gitmodules')
  if (!(await exists(file))) return new Map()
  const listing = await orNothing(
    git('config', '-z', '--file', file, '--get-regexp', '^submodule\\..*\\.path$'),
  )
  const settings = (listing ?? '').matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)\0/g)
  return new Map(Array.from(settings, ([, name = '', path = '']) => [path, name]))
}

/** The paths that the index holds as commits of other repositories. */
export async function gitlinksOf(git: Git): Promise<string[]> {
  const staged = await entries(git('ls-files', '-z', '--stage'))
  return staged.filter((entry) => entry.startsWith(GITLINK)).map((link) => link.slice(link.indexOf('\t') + 1))
}

/**
 * Clones a new checkout's submodules from their copies in `source`, which needs no network and finds commits that
 * were never pushed. It gives a sentence for each one that stays empty.
 */
export async function checkOutSubmodules(git: Git, top: string, source: string): Promise<string[]> {
  const names = await submodulesOf(git, top)
  if (names.size === 0) return []
  const inside = git.with({ cwd: top })
  const problems: string[] = []
  for (const path of await gitlinksOf(inside)) {
    const name = names.get(path)
    if (name === undefined) continue
    const [folder, copy] = [join(top, path), join(source, path)]
    const problem = `The submodule ${folder} is not checked out (git submodule update --init would fetch it)`
    if (!(await exists(join(copy, '.git')))) {
      problems.push(`${problem}, since the main checkout has no copy of it.`)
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
      const origin = await orNothing(git.with({ cwd: copy })('config', 'remote.origin.url'))
      if (origin) await git.with({ cwd: folder })('config', 'remote.origin.url', origin)
      problems.push(...(await checkOutSubmodules(git, folder, copy)))
    } catch (error) {
      if (!(error instanceof GitError)) throw error
      problems.push(`${problem}:\n${messageOf(error)}`)
    }
  }
  return problems
}
