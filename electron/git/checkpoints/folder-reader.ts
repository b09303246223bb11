import { constants, type Stats } from 'node:fs'
import { access, lstat, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join, relative } from 'node:path'
import { Mutex } from 'async-mutex'
import { conflict, TreelineError } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { writeAtomicallyAsync } from '../../platform/atomic-write'
import { isWithin } from '../../platform/paths'
import { patternFor } from '../git'
import { isAmong } from '../paths'
import { findProject, gitFoldersOf, realPathOf } from '../project'
import { exists, readOptional } from '../worktree'
import {
  blobId,
  MAX_FILE_MEGABYTES,
  MAX_FILES,
  nulTerminated,
  onDisk,
  plumb,
  sha1,
  toRaw,
  withoutGitVariables,
  type Place,
  type RawPath,
} from './plumbing'
import { EMPTY_TREE, type Notes, type Snapshot, type Vault } from './vault'

const MAX_NEW_MEGABYTES = 1000
const LISTING_SECONDS = 20
const STORING_SECONDS = 120
/** A folder past a limit is left alone for this many times as long as it took to find that out. */
const BACK_OFF = 20
/** From this many on, files are stored in one pack and not in a file each. */
const PACK_FROM = 500
const STAT_BATCH = 500
const STATUS = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignored=matching']

/** What is known of the folder's private index. */
interface Index {
  generation: number
  gitFolder: string
  /** Git works from the top of the repository, since ignore files above the folder count too. */
  top: string
  /** The folder below `top`, with a slash after it. */
  prefix: string
  modes: Map<RawPath, number>
  excludes?: string
  tracked?: { key: string; paths: RawPath[] }
  tree?: string
  notes?: { text: string; name: string }
}

interface Listing {
  changed: Map<RawPath, Stats | undefined>
  indexed: Set<RawPath>
  ignored: RawPath[]
}

/**
 * Takes snapshots of one folder, for all the sessions in it. It keeps an index of its own, so that an unchanged
 * folder costs one `git status`, and a changed one two processes more.
 */
export class FolderReader {
  readonly #vault: Vault
  readonly #folder: string
  readonly #dataFolder: string
  readonly #turn = new Mutex()
  #next: Promise<Snapshot> | undefined
  #index: Index | undefined
  #refusal: { error: TreelineError; until: number } | undefined

  constructor(vault: Vault, folder: string, dataFolder: string) {
    this.#vault = vault
    this.#folder = folder
    this.#dataFolder = dataFolder
  }

  /** A snapshot that starts after this call. Those who ask while another is being taken share the next. */
  snapshot(env: Environment): Promise<Snapshot> {
    return (this.#next ??= this.#turn.runExclusive(() =>
      this.#vault.adding(() => {
        this.#next = undefined
        return this.#withinLimits(env)
      }),
    ))
  }

  /** Whether the rules of the last snapshot would leave out this file, which need not exist. */
  async ignores(file: string, env: Environment): Promise<boolean> {
    if (!this.#index) return false
    const { gitFolder, top } = this.#index
    const args = ['check-ignore', '--quiet', '--no-index', `./${relative(top, file)}`]
    return plumb(this.#vault.placeFor(gitFolder, top, env), args).then(
      () => true,
      () => false,
    )
  }

  async #withinLimits(env: Environment): Promise<Snapshot> {
    if (this.#refusal && Date.now() < this.#refusal.until) throw this.#refusal.error
    if (!(await exists(this.#folder))) throw conflict('checkpoint.noFolder')
    const startedAt = Date.now()
    try {
      return await this.#take(env).catch(async (error: unknown) => {
        if (error instanceof TreelineError || this.#vault.signal.aborted) throw error
        // A file may have changed under git's hands, or a power cut may have damaged the index.
        if (this.#index) await rm(join(this.#index.gitFolder, 'index'), { force: true })
        this.#index = undefined
        return this.#take(env)
      })
    } catch (error) {
      this.#index = undefined
      // A subagent's worktree may be removed while it is read.
      if (!(await exists(this.#folder))) throw conflict('checkpoint.noFolder')
      if (error instanceof TreelineError)
        this.#refusal = { error, until: Date.now() + (Date.now() - startedAt) * BACK_OFF }
      throw error
    }
  }

  async #take(env: Environment): Promise<Snapshot> {
    if (this.#index?.generation !== this.#vault.generation) this.#index = await this.#open(env)
    const index = this.#index
    const place = this.#vault.placeFor(index.gitFolder, index.top, env)
    await this.#copyExcludes(index)
    const listing = await this.#list(index, place, env)
    const { tooLarge, unreadable } = await this.#store(index, place, listing)
    const prefix = toRaw(index.prefix)
    const inFolder = (path: RawPath): RawPath => path.slice(prefix.length)
    const notes: Notes = {
      leftOut: [...listing.ignored, ...tooLarge, ...unreadable].map(inFolder),
      tooLarge: tooLarge.map(inFolder),
      modes: Array.from(index.modes, ([path, mode]) => [inFolder(path), mode]),
    }
    const text = JSON.stringify(notes)
    if (index.notes?.text !== text) index.notes = { text, name: await this.#vault.writeNotes(notes) }
    index.tree ??=
      listing.indexed.size === 0
        ? EMPTY_TREE
        : (
            await plumb(place, [
              'write-tree',
              '--missing-ok',
              ...(prefix ? [`--prefix=${index.prefix}`] : []),
            ])
          ).trim()
    return { tree: index.tree, notes: index.notes.name }
  }

  async #open(env: Environment): Promise<Index> {
    const folder = this.#folder
    if (isWithin(await realPathOf(env.HOME ?? homedir()), folder)) throw conflict('checkpoint.home')
    const { root } = await findProject(folder)
    // A folder that its repository ignores stands on its own.
    const isPart =
      root !== folder && (await this.#askRepository(env, 'check-ignore', '--no-index', '.')) === undefined
    const top = isPart ? root : folder
    const gitFolder = join(this.#vault.path, 'folders', sha1(`${top}\0${folder}`))
    await this.#vault.makeRepository()
    await this.#vault.makeRepository(gitFolder)
    await rm(join(gitFolder, 'index.lock'), { force: true })
    const modes = JSON.parse((await readOptional(join(gitFolder, 'modes'))) ?? '[]') as Notes['modes']
    const prefix = isPart ? `${relative(top, folder).replaceAll('\\', '/')}/` : ''
    return { generation: this.#vault.generation, gitFolder, top, prefix, modes: new Map(modes) }
  }

  /** The repository's own `info/exclude`, and the folders that Treeline keeps. */
  async #copyExcludes(index: Index): Promise<void> {
    const { common } = await gitFoldersOf(index.top)
    const theirs = await readFile(join(common, 'info', 'exclude'), 'latin1').catch(() => '')
    const data = await realPathOf(this.#dataFolder)
    const ours = isWithin(data, index.top) ? `/${patternFor(toRaw(relative(index.top, data)))}/` : ''
    const excludes = `${theirs}\n**/.claude/worktrees/\n${ours}\n`
    if (excludes === index.excludes) return
    await writeFile(join(index.gitFolder, 'info', 'exclude'), excludes, { encoding: 'latin1', mode: 0o600 })
    index.excludes = excludes
  }

  async #list(index: Index, place: Place, env: Environment): Promise<Listing> {
    const entered = new Set<RawPath>()
    for (;;) {
      const args = ['--literal-pathspecs', ...STATUS, '--', index.prefix || '.']
      const lines = (await plumb(place, args, { seconds: LISTING_SECONDS })).split('\0').slice(0, -1)
      const [indexed, ignored, paths] = [new Set<RawPath>(), [] as RawPath[], [] as RawPath[]]
      const deleted = new Set<RawPath>()
      // With no commit to compare with, each file of the index is listed as added.
      for (const line of lines) {
        const path = line.slice(3)
        if (line.startsWith('A')) indexed.add(path)
        if (line.startsWith('AD')) deleted.add(path)
        if (line.startsWith('!')) ignored.push(path)
        else if (line[1] !== ' ') paths.push(path.replace(/\/$/, ''))
      }
      if (lines.length - ignored.length > MAX_FILES)
        throw conflict('checkpoint.tooMany', { count: MAX_FILES })
      paths.push(...(await this.#trackedAmong(index, ignored, env)).filter((path) => !indexed.has(path)))
      const changed = await statsOf(index.top, paths)
      // A link that replaced a folder may lead to a file of the same name.
      for (const path of deleted) if (!changed.get(path)?.isDirectory()) changed.set(path, undefined)
      const closed = paths.filter((path) => changed.get(path)?.isDirectory() && !entered.has(path))
      if (closed.length === 0) return { changed, indexed, ignored }

      // Git enters a nested repository only if the index has a file in it. This one is then found to be deleted.
      for (const path of closed) entered.add(path)
      const placeholders = closed.map(
        (path) => `100644 ${blobId(Buffer.alloc(0))}\t${path}/.treeline-placeholder`,
      )
      index.tree = undefined
      await plumb(place, ['update-index', '-z', '--index-info'], { input: nulTerminated(placeholders) })
    }
  }

  /** The files that the user's repository tracks although they are ignored. */
  async #trackedAmong(index: Index, ignored: RawPath[], env: Environment): Promise<RawPath[]> {
    if (ignored.length === 0) return []
    const { own } = await gitFoldersOf(index.top)
    const theirs = await stat(join(own, 'index')).catch(() => undefined)
    if (!theirs) return []
    const key = sha1([theirs.mtimeMs, theirs.size, ...ignored].join('\0'))
    if (index.tracked?.key !== key) {
      const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', '--full-name']
      const paths = ((await this.#askRepository(env, ...args)) ?? '').split('\0')
      const among = new Set(ignored)
      index.tracked = { key, paths: paths.filter((path) => isAmong(among, path)) }
    }
    return index.tracked.paths
  }

  async #store(
    index: Index,
    place: Place,
    { changed, indexed }: Listing,
  ): Promise<Record<'tooLarge' | 'unreadable', RawPath[]>> {
    const [added, removed, tooLarge, unreadable]: [RawPath[], RawPath[], RawPath[], RawPath[]] = [
      [],
      [],
      [],
      [],
    ]
    const modesBefore = JSON.stringify([...index.modes])
    let bytes = 0
    for (const [path, stats] of changed) {
      index.modes.delete(path)
      if (!stats || !(stats.isFile() || stats.isSymbolicLink())) removed.push(path)
      else if (stats.size > MAX_FILE_MEGABYTES * 1e6) tooLarge.push(path)
      else if (!(await isReadable(onDisk(index.top, path), stats))) unreadable.push(path)
      else {
        added.push(path)
        bytes += stats.size
        if (stats.isFile() && (stats.mode & 0o644) !== 0o644) index.modes.set(path, stats.mode & 0o777)
      }
    }
    if (bytes > MAX_NEW_MEGABYTES * 1e6)
      throw conflict('checkpoint.tooLarge', { megabytes: MAX_NEW_MEGABYTES })
    const modes = JSON.stringify([...index.modes])
    if (modes !== modesBefore)
      await writeAtomicallyAsync(join(index.gitFolder, 'modes'), modes, { mode: 0o600 })

    const update = async (paths: RawPath[], ...args: string[]): Promise<void> => {
      if (paths.length === 0) return
      index.tree = undefined
      const packing = paths.length >= PACK_FROM ? ['-c', 'core.bigFileThreshold=1'] : []
      const input = nulTerminated(paths)
      await plumb(place, [...packing, 'update-index', ...args, '-z', '--stdin'], {
        input,
        seconds: STORING_SECONDS,
      })
    }
    await update(
      [...removed, ...tooLarge, ...unreadable].filter((path) => indexed.delete(path)),
      '--force-remove',
    )
    await update(added, '--add', '--remove', '--replace')
    for (const path of added) indexed.add(path)
    return { tooLarge, unreadable }
  }

  /** Reads the user's own repository. Undefined where git says no, or cannot say. */
  #askRepository(env: Environment, ...args: string[]): Promise<string | undefined> {
    const place = { cwd: this.#folder, env: withoutGitVariables(env), signal: this.#vault.signal }
    return plumb(place, ['--no-optional-locks', ...args], { seconds: LISTING_SECONDS }).catch(() => undefined)
  }
}

async function statsOf(top: string, paths: readonly RawPath[]): Promise<Map<RawPath, Stats | undefined>> {
  const stats = new Map<RawPath, Stats | undefined>()
  for (let start = 0; start < paths.length; start += STAT_BATCH) {
    const batch = paths.slice(start, start + STAT_BATCH)
    const found = await Promise.all(batch.map((path) => lstat(onDisk(top, path)).catch(() => undefined)))
    for (const [position, path] of batch.entries()) stats.set(path, found[position])
  }
  return stats
}

/** One file that git cannot read would fail the whole snapshot. */
async function isReadable(path: Buffer, stats: Stats): Promise<boolean> {
  if (stats.isSymbolicLink() || (stats.mode & 0o444) === 0o444) return true
  return access(path, constants.R_OK).then(
    () => true,
    () => false,
  )
}
