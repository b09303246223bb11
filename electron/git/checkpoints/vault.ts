import { spawn } from 'node:child_process'
import { mkdir, readdir, readFile, rm } from 'node:fs/promises'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { Semaphore } from 'async-mutex'
import type { Environment } from '#shared/session-options'
import { writeAtomicallyAsync } from '../../platform/atomic-write'
import { gitIn, type Git } from '../git'
import { plumb, sha1, withoutGitVariables, type Place, type RawPath } from './plumbing'

export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'
/** How many of a project's folders are read at once. */
const READERS = 4

/** These outrank the user's settings, of which only the global ignore file is wanted. */
const CONFIG = `[core]
repositoryFormatVersion = 0
bare = false
hooksPath = ${JSON.stringify(devNull)}
fileMode = ${process.platform !== 'win32'}
ignoreCase = ${process.platform !== 'linux'}
protectNTFS = ${process.platform === 'win32'}
symlinks = true
autocrlf = false
ignoreStat = false
trustCtime = true
checkStat = default
splitIndex = false
sparseCheckout = false
untrackedCache = false
sharedRepository = 0600
compression = 1
`
/** Outranks every `.gitattributes`, so that bytes are stored as they are. */
const ATTRIBUTES = '* -text -ident -filter -working-tree-encoding\n'

/** A folder's files at one moment. */
export interface Snapshot {
  tree: string
  /** The name of its `Notes`. */
  notes: string
  /** It is of one file, and not of all in its folder. */
  isOfFile?: true
}

/** What a tree cannot say. */
export interface Notes {
  /** What was there and is not in the tree. A folder ends in a slash. */
  leftOut: RawPath[]
  tooLarge: RawPath[]
  /** The modes of private and read-only files. */
  modes: [RawPath, number][]
}

export interface Version {
  /** Git's mode, which tells a file, a program and a link apart. */
  mode: string
  id: string
}

export interface Difference {
  path: RawPath
  from: Version | null
  to: Version | null
}

/**
 * The snapshots of one project's folders, as git objects in a folder of Treeline's own. They share no object with
 * the user's repository, so nothing that happens there can cost a checkpoint.
 */
export class Vault {
  readonly path: string
  readonly signal: AbortSignal
  /** Counts the prunings, each of which takes the folders' indexes with it. */
  generation = 0
  readonly #access = new Semaphore(READERS)

  constructor(path: string, signal: AbortSignal) {
    this.path = path
    this.signal = signal
  }

  /** Runs work that adds objects. Whoever keeps them must record that at once, or a pruning may take them. */
  adding<T>(work: () => Promise<T>): Promise<T> {
    return this.#access.runExclusive(work)
  }

  /**
   * Makes a repository on the vault's objects, without starting `git init`. One that is there is written again, since a
   * crash may have left half of it, and a git may be reading it meanwhile.
   */
  async makeRepository(gitFolder = this.path): Promise<void> {
    const folders = ['objects', 'notes'].map((name) => join(this.path, name))
    for (const folder of [...folders, join(gitFolder, 'refs'), join(gitFolder, 'info')])
      await mkdir(folder, { recursive: true, mode: 0o700 })
    const files = { HEAD: 'ref: refs/heads/none\n', config: CONFIG, 'info/attributes': ATTRIBUTES }
    await Promise.all(
      Object.entries(files).map(([name, text]) =>
        writeAtomicallyAsync(join(gitFolder, name), text, { mode: 0o600, fsync: false }),
      ),
    )
  }

  placeFor(gitFolder: string, cwd: string, env: Environment): Place {
    return { cwd, env: { ...withoutGitVariables(env), ...this.#variables(gitFolder) }, signal: this.signal }
  }

  /** A git that can read and compare the snapshots' trees. */
  git(env: Environment): Git {
    return gitIn(this.path, withoutGitVariables(env), { variables: this.#variables(this.path) })
  }

  async writeNotes(notes: Notes): Promise<string> {
    const text = JSON.stringify(notes)
    const name = sha1(text)
    await writeAtomicallyAsync(join(this.path, 'notes', name), text, { mode: 0o600, fsync: false })
    return name
  }

  async notesOf({ notes }: Snapshot): Promise<Notes> {
    return JSON.parse(await readFile(join(this.path, 'notes', notes), 'utf8')) as Notes
  }

  /** The path's line in the snapshot's tree, or nothing. */
  entryOf({ tree }: Snapshot, path: string, env: Environment): Promise<string> {
    return plumb(this.#place(env), ['--literal-pathspecs', 'ls-tree', tree, '--', path])
  }

  async has(snapshot: Snapshot, path: string, env: Environment): Promise<boolean> {
    return (await this.entryOf(snapshot, path, env)) !== ''
  }

  async differences(from: string, to: string, env: Environment): Promise<Difference[]> {
    if (from === to) return []
    const listing = await plumb(this.#place(env), ['diff-tree', '-r', '-z', '--no-renames', from, to])
    const version = (mode = '', id = ''): Version | null => (Number(mode) === 0 ? null : { mode, id })
    return Array.from(
      listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g),
      ([, fromMode, toMode, fromId, toId, path = '']) => ({
        path,
        from: version(fromMode, fromId),
        to: version(toMode, toId),
      }),
    )
  }

  /** The blobs' bytes in order, from one process, with one in memory at a time. */
  async *read(ids: readonly string[], env: Environment): AsyncGenerator<Buffer, undefined> {
    const child = spawn('git', ['cat-file', '--batch'], { ...this.#place(env), windowsHide: true })
    child.on('error', (error) => child.stdout.destroy(error))
    child.stdin.on('error', () => undefined).end(ids.map((id) => `${id}\n`).join(''))
    let chunks: Buffer[] = []
    let [held, wanted] = [0, 1]
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      chunks.push(chunk)
      held += chunk.length
      while (held >= wanted) {
        const bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)
        const start = bytes.indexOf('\n') + 1
        if (start === 0) break
        const [id, type, size] = bytes.toString('latin1', 0, start - 1).split(' ')
        if (type !== 'blob') throw new Error(`The checkpoints have lost the object ${id}.`)
        wanted = start + Number(size) + 1
        if (held < wanted) break
        yield bytes.subarray(start, wanted - 1)
        chunks = [bytes.subarray(wanted)]
        ;[held, wanted] = [held - wanted, 1]
      }
    }
  }

  async write(bytes: Buffer, env: Environment): Promise<string> {
    const input = bytes.toString('latin1')
    return (await plumb(this.#place(env), ['hash-object', '-w', '--no-filters', '--stdin'], { input })).trim()
  }

  /** Removes everything that the snapshots which are still wanted do not hold. */
  prune(wanted: () => Snapshot[], env: Environment): Promise<void> {
    const remove = (...parts: string[]): Promise<void> =>
      rm(join(this.path, ...parts), { recursive: true, force: true })
    const removeBut = async (folder: string, isKept: (name: string) => boolean): Promise<void> => {
      for (const name of await readdir(join(this.path, folder))) if (!isKept(name)) await remove(folder, name)
    }
    return this.#access.runExclusive(async () => {
      this.generation++
      await remove('folders')
      const snapshots = wanted()
      if (snapshots.length === 0) return remove()
      await this.makeRepository()
      const packs = join('objects', 'pack')
      await mkdir(join(this.path, packs), { recursive: true, mode: 0o700 })
      const input = snapshots.map(({ tree }) => `${tree}\n`).join('')
      const args = ['pack-objects', '--quiet', '--revs', '--window=0', join(packs, 'pack')]
      const kept = (await plumb(this.#place(env), args, { input })).split('\n').filter(Boolean)
      await removeBut(packs, (name) => kept.some((pack) => name.includes(pack)))
      await removeBut('objects', (name) => name === 'pack')
      await removeBut('notes', (name) => snapshots.some(({ notes }) => notes === name))
    }, READERS)
  }

  #place(env: Environment): Place {
    return this.placeFor(this.path, this.path, env)
  }

  #variables(gitFolder: string): Environment {
    return { GIT_DIR: gitFolder, GIT_OBJECT_DIRECTORY: join(this.path, 'objects') }
  }
}
