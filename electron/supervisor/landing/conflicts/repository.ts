import { rm } from 'node:fs/promises'
import { relative, sep } from 'node:path'
import { createScratch, kilobytesWritten, type Scratch } from '../../../git/conflicts/scratch'
import { conflictsBetween, meetingOf, tryOnTarget, type Trial } from '../../../git/conflicts/trial-merge'
import { WorkReader, type Work } from '../../../git/conflicts/work-reader'
import { commitAt, commonFolder, entries, GitError, ownFile, orUndefined, type Git } from '../../../git/git'
import { foldersAbove } from '../../../git/paths'
import { exists, gitFolderOf, type Worktree } from '../../../git/worktree'
import { FolderWatch } from './folder-watch'

/** Other systems watch a whole tree at the price of one folder. */
const WATCHES_EACH_FOLDER = process.platform === 'linux'
const MAX_WATCHED_FOLDERS = 200
const SPARE_KILOBYTES = 64_000

interface Dependencies {
  /** Where its scratch is made. */
  folder: string
  /** Asks for a call of `compare`. */
  onChange: () => void
  onFault: (error: unknown, path: string) => void
}

export interface Candidate extends Pick<Worktree, 'path' | 'branch' | 'landed'> {
  /** The branch that it is to be merged into, if one was chosen. */
  target: string | undefined
  /** Only one of several tries is meant to land. */
  tryGroup: string | null
}

/** A worktree that is being compared. */
interface Side {
  reader: WorkReader
  watches: { files: FolderWatch; git: FolderWatch }
  isStale: boolean
  work?: Work
  /** None if git cannot merge it at all, as with an unrelated history. */
  trial?: Trial
  /** The commits that `trial` is of. */
  tried?: string
  target?: string
}

export interface Finding {
  /** The worktree that has the conflict, and the one that it is with. None stands for the target. */
  folder: string
  otherFolder?: string
  /** The other side's. */
  branch: string
  paths: string[]
}

/** The worktrees of one repository: hears of changes to them and their targets, and works out only what those alter. */
export class Repository {
  readonly #deps: Dependencies
  readonly #scratch: Scratch
  readonly #refs: FolderWatch
  /** Where the main checkout's HEAD is, in the folder that `#refs` watches. */
  readonly #headFile: string
  readonly #sides = new Map<string, Side>()
  /** By the branch that a worktree names, or '' for the main checkout's. Emptied when one may have moved. */
  #targets = new Map<string, { branch: string; commit: string | undefined }>()
  #refFiles = new Set<string>()
  #pairs = new Map<string, string[]>()
  #folders: string[] | undefined
  #maxKilobytes: number | undefined
  #isSpent = false

  static async open(main: Git, deps: Dependencies): Promise<Repository> {
    const [common, head] = await Promise.all([commonFolder(main), ownFile(main, 'HEAD')])
    return new Repository(deps, await createScratch(main, deps.folder), common, head)
  }

  private constructor(deps: Dependencies, scratch: Scratch, common: string, head: string) {
    this.#deps = deps
    this.#scratch = scratch
    this.#headFile = relative(common, head).replaceAll(sep, '/')
    this.#refs = new FolderWatch(common, (path) => {
      if (path === 'config') this.#isSpent = true
      else if (!this.#refFiles.has(path)) return
      this.#targets = new Map()
      deps.onChange()
    })
  }

  /** A new one should take its place: its scratch is mostly old versions, or git's settings have changed. */
  get isSpent(): boolean {
    return this.#isSpent
  }

  /** Has the next comparison read a worktree, and the targets, again. */
  touch(path: string): void {
    const side = this.#sides.get(path)
    if (side) side.isStale = true
    this.#targets = new Map()
  }

  /** One call at a time. It runs no git unless something was touched or has changed since the last. */
  async compare(main: Git, worktrees: Candidate[]): Promise<Finding[]> {
    const git = main.with(this.#scratch.options)
    const before = Array.from(this.#sides.values(), ({ trial }) => trial)
    for (const path of this.#sides.keys())
      if (!worktrees.some((each) => each.path === path)) await this.#drop(path)
    for (const worktree of worktrees) {
      await this.#update(git, worktree).catch(async (error: unknown) => {
        if (await exists(worktree.path)) this.#deps.onFault(error, worktree.path)
        else await this.#drop(worktree.path)
      })
    }
    const sides = worktrees.flatMap(({ path, branch, tryGroup, landed }) => {
      const { trial, target, work } = this.#sides.get(path) ?? {}
      // After a squash upstream, git cannot tell that the work has landed.
      if (work?.commit === landed) return []
      return trial && target ? { folder: path, branch: work?.branch ?? branch, trial, target, tryGroup } : []
    })

    const findings: Finding[] = sides.map(({ folder, target, trial }) => ({
      folder,
      branch: target,
      paths: trial.conflicts,
    }))
    const pairs = new Map<string, string[]>()
    for (const [index, a] of sides.entries()) {
      for (const b of sides.slice(index + 1)) {
        if (a.target !== b.target || (a.tryGroup !== null && a.tryGroup === b.tryGroup)) continue
        const key = meetingOf(a.trial, b.trial)
        if (!key) continue
        const paths = this.#pairs.get(key) ?? (await conflictsBetween(git, a.trial, b.trial))
        pairs.set(key, paths)
        findings.push({ folder: a.folder, otherFolder: b.folder, branch: b.branch, paths })
        findings.push({ folder: b.folder, otherFolder: a.folder, branch: a.branch, paths })
      }
    }
    this.#pairs = pairs

    await this.#watchFiles(git)
    if (sides.some(({ trial }) => !before.includes(trial))) {
      const kilobytes = await kilobytesWritten(git)
      this.#maxKilobytes ??= 2 * kilobytes + SPARE_KILOBYTES
      this.#isSpent ||= kilobytes > this.#maxKilobytes
    }
    return findings.filter(({ paths }) => paths.length > 0)
  }

  async close(): Promise<void> {
    this.#refs.close()
    for (const path of this.#sides.keys()) await this.#drop(path)
    await rm(this.#scratch.folder, { recursive: true, force: true })
  }

  async #update(git: Git, worktree: Candidate): Promise<void> {
    const side = this.#sides.get(worktree.path) ?? (await this.#add(worktree.path))
    if (!side) return
    if (side.isStale) {
      side.isStale = false
      side.work = await side.reader.read(git).catch((error: unknown) => {
        // What git has refused, it would refuse again.
        if (!(error instanceof GitError)) side.isStale = true
        throw error
      })
    }
    const { branch, commit } = await this.#targetOf(git, worktree)
    const work = side.work?.commit
    side.target = branch
    if (side.tried === `${work} ${commit}`) return
    side.trial = work && commit ? await orUndefined(tryOnTarget(git, work, commit)) : undefined
    side.tried = `${work} ${commit}`
  }

  async #targetOf(git: Git, worktree: Candidate): Promise<{ branch: string; commit: string | undefined }> {
    const targets = this.#targets
    const named = worktree.target ?? ''
    const known = targets.get(named)
    if (known) return known
    this.#watchRefs([this.#headFile, 'packed-refs', 'reftable/tables.list'])
    const branch = named || (await git('branch', '--show-current'))
    // The main checkout is on no branch while it is rebased or bisected, and then the last one stands.
    const standing = branch || (this.#sides.get(worktree.path)?.target ?? '')
    this.#watchRefs([`refs/heads/${standing}`])
    const target = { branch: standing, commit: await commitAt(git, `refs/heads/${standing}`) }
    targets.set(named, target)
    return target
  }

  #watchRefs(files: string[]): void {
    this.#refFiles = new Set([...this.#refFiles, ...files.flatMap((file) => [...foldersAbove(file), file])])
    this.#refs.set(new Set(['', ...[...this.#refFiles].flatMap(foldersAbove)]))
  }

  async #add(path: string): Promise<Side | undefined> {
    const gitFolder = await gitFolderOf(path)
    if (!gitFolder) return undefined
    const changed = (): void => {
      side.isStale = true
      this.#deps.onChange()
    }
    const onFile = (file: string): void => {
      if (![...foldersAbove(file), file].some((each) => side.work?.ignored.has(each))) changed()
    }
    const side: Side = {
      reader: new WorkReader(path, gitFolder, this.#scratch.folder),
      watches: {
        files: new FolderWatch(path, onFile, { recursive: !WATCHES_EACH_FOLDER }),
        git: new FolderWatch(gitFolder, (file) => (file === 'index' || file.endsWith('HEAD')) && changed()),
      },
      isStale: true,
    }
    side.watches.git.set([''])
    side.watches.files.set([''])
    this.#sides.set(path, side)
    return side
  }

  /** A conflict can only start where the other side has made a change, so those folders come first. */
  async #watchFiles(git: Git): Promise<void> {
    if (!WATCHES_EACH_FOLDER) return
    const changed = [...this.#sides.values()].flatMap(({ trial }) => [...(trial?.changes.folders.all ?? [])])
    const [first] = [...this.#sides.values()].flatMap(({ trial }) => trial ?? [])
    if (first) this.#folders ??= await shallowestFolders(git, first.target)
    for (const side of this.#sides.values()) {
      const incoming = side.trial?.incoming.folders.all ?? []
      const folders = new Set(['', ...changed, ...incoming, ...(this.#folders ?? [])])
      if (!side.watches.files.set(folders, MAX_WATCHED_FOLDERS)) continue
      side.isStale = true
      this.#deps.onChange()
    }
  }

  async #drop(path: string): Promise<void> {
    const side = this.#sides.get(path)
    this.#sides.delete(path)
    side?.watches.files.close()
    side?.watches.git.close()
    await side?.reader.close()
  }
}

async function shallowestFolders(git: Git, commit: string): Promise<string[]> {
  const folders = await entries(git('ls-tree', '-z', '-r', '-d', '--name-only', '--full-tree', commit))
  return folders.sort((a, b) => a.split('/').length - b.split('/').length).slice(0, MAX_WATCHED_FOLDERS)
}
