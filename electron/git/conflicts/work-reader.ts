import { randomUUID } from 'node:crypto'
import { cp, lstat, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { entries, runWithStdin, type Git } from '../git'
import { unhideEdits } from '../snapshot'
import { readOptional } from '../worktree'
import { commitOf } from './scratch'

/** A new file of this size is a download or a log, which would be read whole each time that it grows. */
const MAX_UNTRACKED_BYTES = 10_000_000
/** Git cannot trust the time of a file that is as new as the index, to the second, and reads such a file every time. */
const RACY_MS = 1000
const STATUS = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames']
const SHOWN = ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=dirty']

/** A worktree as it stands. */
export interface Work {
  /** A commit in the scratch, on its HEAD, of all its files that git does not ignore. */
  commit: string
  branch: string | undefined
  /** Files and folders, without a closing slash. */
  ignored: Set<string>
}

interface Status {
  head: string
  branch: string | undefined
  written: string[]
  deleted: string[]
  untracked: string[]
  ignored: Set<string>
  isUnmerged: boolean
}

/** Reads one worktree again and again, writing nothing to it. While its files stay the same, that takes one `git status`. */
export class WorkReader {
  readonly #top: string
  readonly #gitFolder: string
  readonly #index: string
  #indexVersion: string | undefined
  #last: { version: string; commit: string; isMerged: boolean } | undefined

  constructor(top: string, gitFolder: string, scratchFolder: string) {
    this.#top = top
    this.#gitFolder = gitFolder
    this.#index = join(scratchFolder, `index-${randomUUID()}`)
  }

  async read(scratch: Git): Promise<Work> {
    const git = scratch.with({ cwd: this.#top, variables: { GIT_INDEX_FILE: this.#index } })
    await this.#copyIndex(git)
    const status = parseStatus(await entries(git('status', ...STATUS, ...SHOWN)))
    const { head, branch, deleted, ignored, isUnmerged } = status
    // Halfway through a merge or a rebase, the conflict is still what it was.
    // A reading taken as the merge began may have had the earlier index, and so taken it for resolved.
    if (isUnmerged && this.#last?.isMerged === false) return { commit: this.#last.commit, branch, ignored }

    const merging = isUnmerged ? undefined : await readOptional(join(this.#gitFolder, 'MERGE_HEAD'))
    const parents = [head, ...(merging?.match(/\w+/g) ?? [])]
    const files = new Map([
      ...(await this.#versionsOf(status.written, Infinity)),
      ...(await this.#versionsOf(status.untracked, MAX_UNTRACKED_BYTES)),
    ])
    const version = JSON.stringify([parents, deleted, [...files]])
    if (this.#last?.version !== version) {
      const isClean = parents.length + deleted.length + files.size === 1
      const commit = isClean
        ? head
        : await commitOf(git, await this.#treeOf(git, status, [...files.keys()]), parents)
      this.#last = { version, commit, isMerged: parents.length > 1 }
    }
    return { commit: this.#last.commit, branch, ignored }
  }

  async close(): Promise<void> {
    for (const file of [this.#index, `${this.#index}.tree`]) await rm(file, { force: true })
  }

  /** Unlike the worktree's own index, a copy can be refreshed without taking a lock from its agent. */
  async #copyIndex(git: Git): Promise<void> {
    const original = join(this.#gitFolder, 'index')
    const { ino, mtimeMs } = await stat(original)
    const version = `${ino}:${mtimeMs}`
    if (version === this.#indexVersion) return
    const isRacy = Date.now() - mtimeMs < RACY_MS
    await cp(original, this.#index, { preserveTimestamps: true })
    await unhideEdits(git, this.#top)
    await git('update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh')
    this.#indexVersion = isRacy ? undefined : version
  }

  async #versionsOf(paths: string[], maxBytes: number): Promise<[string, string][]> {
    const versions: [string, string][] = []
    for (const path of paths) {
      const stats = await lstat(join(this.#top, path)).catch(() => undefined)
      if (stats && stats.size <= maxBytes)
        versions.push([path, `${stats.ctimeMs}:${stats.mtimeMs}:${stats.size}`])
    }
    return versions
  }

  async #treeOf(inside: Git, { deleted }: Status, files: string[]): Promise<string> {
    const index = `${this.#index}.tree`
    await cp(this.#index, index, { preserveTimestamps: true })
    const git = inside.with({ variables: { GIT_INDEX_FILE: index } })
    await runWithStdin(git, deleted, 'update-index', '--force-remove', '-z', '--stdin')
    await runWithStdin(git, files, 'update-index', '--add', '--remove', '--replace', '-z', '--stdin')
    return git('write-tree')
  }
}

function parseStatus(lines: string[]): Status {
  const header = (name: string): string | undefined =>
    lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2]
  const marked = (mark: string): string[] => lines.filter((line) => line.startsWith(mark))
  const tracked = [...marked('1'), ...marked('u')].map((line) => ({
    isDeleted: /^1 (.D|D\.)/.test(line),
    path: line
      .split(' ')
      .slice(line.startsWith('u') ? 10 : 8)
      .join(' '),
  }))
  const branch = header('head')
  return {
    head: header('oid') ?? 'HEAD',
    branch: branch === '(detached)' ? undefined : branch,
    written: tracked.filter(({ isDeleted }) => !isDeleted).map(({ path }) => path),
    deleted: tracked.filter(({ isDeleted }) => isDeleted).map(({ path }) => path),
    // A folder is listed only if it is another repository.
    untracked: marked('?').flatMap((line) => (line.endsWith('/') ? [] : line.slice(2))),
    ignored: new Set(marked('!').map((line) => line.slice(2).replace(/\/$/, ''))),
    isUnmerged: marked('u').length > 0,
  }
}
