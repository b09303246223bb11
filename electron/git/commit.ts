import { access, constants } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { gitPath, orUndefined, type Git, type GitOptions } from './git'

export const WITHOUT_HOOKS: GitOptions = { config: [`core.hooksPath=${devNull}`] }

/** A commit that has yet to be made. Git runs other hooks for a `merge` that needed no resolving. */
export interface Draft {
  kind: 'commit' | 'merge'
  tree: string
  parents: [string, ...string[]]
  message: string
}

/** Makes the commit, and moves no branch. A hook may change its files and its message. */
export type Committer = (draft: Draft) => Promise<string>

const HOOKS = {
  commit: ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'],
  merge: ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg'],
} as const

export type Hook = (typeof HOOKS)[Draft['kind']][number]

export interface CommitHooks {
  folder: string
  present: Hook[]
}

/**
 * The hooks that the user's own commit in the main checkout would run. A relative `core.hooksPath` would otherwise
 * name a folder that the agent can edit, or one that only an install creates, as husky's is.
 */
export async function commitHooks(main: Git, kind: Draft['kind']): Promise<CommitHooks> {
  const folder = await gitPath(main, 'hooks')
  const found = await Promise.all(
    HOOKS[kind].map((hook) =>
      access(join(folder, hook), constants.X_OK).then(
        () => [hook],
        () => [],
      ),
    ),
  )
  return { folder, present: found.flat() }
}

/** Signs it if the repository says so, which `commit-tree` does not do by itself. */
export async function writeCommit(git: Git, { tree, parents, message }: Draft): Promise<string> {
  const signs = (await orUndefined(git('config', '--type=bool', 'commit.gpgSign'))) === 'true'
  return git.with({ input: `${message}\n` })(
    'commit-tree',
    ...(signs ? ['--gpg-sign'] : []),
    ...parents.flatMap((parent) => ['-p', parent]),
    tree,
  )
}

export function treeOf(git: Git, commit: string): Promise<string> {
  return git('rev-parse', `${commit}^{tree}`)
}
