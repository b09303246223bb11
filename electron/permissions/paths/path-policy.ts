import { join, relative, resolve } from 'node:path/posix'
import type { Verdict } from '#shared/permissions'
import type { Access } from '../access'
import { withPosixPaths, type Policy } from '../policy'
import { foldCase, isInside } from './style'
import { pathRules, pathsInRules, type PathRule, type RealPaths } from './path-rules'
import type { Trace } from './disk'

/** What a policy says about paths, with its own folders' links resolved. It does no I/O. */
export class PathPolicy {
  readonly #rules: Record<Verdict, PathRule[]>
  readonly #dataFolder: string[]

  static async resolve(native: Policy, trace: (path: string) => Promise<Trace>): Promise<PathPolicy> {
    const policy = process.platform === 'win32' ? withPosixPaths(native) : native
    const { cwd, home, dataFolder, worktree, extraFolders, readableFolders, writableFolders } = policy
    const checkouts = worktree ? [worktree.path, worktree.mainCheckout] : []
    const folders = [
      cwd,
      home,
      dataFolder,
      ...checkouts,
      ...extraFolders,
      ...readableFolders,
      ...writableFolders,
    ]
    const realData = trace(dataFolder)
    // Treeline makes no link inside its data folder.
    const realOf = async (path: string): Promise<string> =>
      isInside(dataFolder, path)
        ? join((await realData).real, relative(dataFolder, path))
        : (await trace(path)).real
    const paths = [...new Set([...folders, ...pathsInRules(policy)])]
    const reals = new Map(await Promise.all(paths.map(async (path) => [path, await realOf(path)] as const)))
    return new PathPolicy(policy, (path) => reals.get(path) ?? path)
  }

  private constructor(
    readonly policy: Policy,
    readonly realOf: RealPaths,
  ) {
    const rulesFor = (verdict: Verdict): PathRule[] => pathRules(verdict, policy, realOf)
    this.#rules = { allow: rulesFor('allow'), ask: rulesFor('ask'), deny: rulesFor('deny') }
    this.#dataFolder = this.aliasesOf(policy.dataFolder).map(foldCase)
  }

  aliasesOf(folder: string): string[] {
    return [resolve(folder), this.realOf(folder)]
  }

  /** The rules that apply to an action. Denying a path to Read denies it to Edit too. */
  rulesFor(verdict: Verdict, action: Access['action']): PathRule[] {
    if (action === 'mention') return []
    return this.#rules[verdict].filter(({ tool, specifier }) =>
      action === 'write'
        ? tool === 'Edit' || (verdict === 'deny' && specifier !== undefined)
        : tool === 'Read' || (verdict === 'allow' && specifier !== undefined),
    )
  }

  isWorking(path: string): boolean {
    return this.#isInAny([this.policy.cwd, ...this.policy.extraFolders], path)
  }

  /** Whether it is one of the agent's own files, which it may use even inside a protected folder. */
  isAgentsOwn(path: string, action: Access['action']): boolean {
    const { readableFolders, writableFolders } = this.policy
    return (
      this.#isInAny(writableFolders, path) || (action !== 'write' && this.#isInAny(readableFolders, path))
    )
  }

  isData(path: string): boolean {
    const name = foldCase(path)
    return this.#dataFolder.some((folder) => isInside(folder, name))
  }

  holdsData(path: string): boolean {
    return this.#dataFolder.some((folder) => isInside(foldCase(path), folder))
  }

  /** Whether a path is in the main checkout of a worktree agent, and not in its worktree. */
  isInMainCheckout(path: string): boolean {
    const { worktree } = this.policy
    if (!worktree || this.#isInAny([worktree.path], path)) return false
    return this.aliasesOf(worktree.mainCheckout).some((folder) => isInside(foldCase(folder), foldCase(path)))
  }

  #isInAny(folders: readonly string[], path: string): boolean {
    return folders.some((folder) => this.aliasesOf(folder).some((spelling) => isInside(spelling, path)))
  }
}
