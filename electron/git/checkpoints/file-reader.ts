import { readFile, readlink } from 'node:fs/promises'
import { basename, relative } from 'node:path'
import type { Environment } from '#shared/session-options'
import { isAmong } from '../paths'
import { blobId, MAX_FILE_MEGABYTES, plumb, toRaw } from './plumbing'
import { LINK, PROGRAM, statsOf } from './restore'
import { EMPTY_TREE, type Notes, type Snapshot, type Vault } from './vault'

/** Takes snapshots of a file that no folder's snapshot holds, as if it were alone in its folder. */
export class FileReader {
  readonly #vault: Vault
  readonly #file: string
  #last: { key: string; snapshot: Snapshot } | undefined

  constructor(vault: Vault, file: string) {
    this.#vault = vault
    this.#file = file
  }

  snapshot(env: Environment): Promise<Snapshot> {
    const vault = this.#vault
    return vault.adding(async () => {
      const name = toRaw(basename(this.#file))
      const notes: Notes = { leftOut: [], tooLarge: [], modes: [] }
      const stats = await statsOf(Buffer.from(this.#file))
      let bytes: Buffer | undefined
      if (stats?.isSymbolicLink()) bytes = await readlink(this.#file, 'buffer')
      else if (stats && stats.size > MAX_FILE_MEGABYTES * 1e6) notes.tooLarge.push(name)
      else if (stats?.isFile()) bytes = await readFile(this.#file)
      if (stats && !bytes) notes.leftOut.push(name)
      if (stats?.isFile()) notes.modes.push([name, stats.mode & 0o777])

      const mode = stats?.isSymbolicLink() ? LINK : (stats?.mode ?? 0) & 0o100 ? PROGRAM : '100644'
      const entry = bytes ? `${mode} blob ${blobId(bytes)}\t${name}\0` : ''
      const key = JSON.stringify([vault.generation, entry, notes])
      if (this.#last?.key === key) return this.#last.snapshot

      await vault.makeRepository()
      if (bytes) await vault.write(bytes, env)
      this.#last = { key, snapshot: await this.#store(entry, notes, env) }
      return this.#last.snapshot
    })
  }

  /** The file as a snapshot of its folder has it. Undefined if that left it out. */
  within(whole: Snapshot, folder: string, env: Environment): Promise<Snapshot | undefined> {
    const vault = this.#vault
    return vault.adding(async () => {
      const [path, name] = [relative(folder, this.#file), toRaw(basename(this.#file))]
      const { leftOut, modes } = await vault.notesOf(whole)
      const [version] = /^\d+ blob \w+/.exec(await vault.entryOf(whole, path, env)) ?? []
      if (!version && isAmong(new Set(leftOut), toRaw(path))) return undefined
      const mode = new Map(modes).get(toRaw(path))
      const notes: Notes = { leftOut: [], tooLarge: [], modes: mode === undefined ? [] : [[name, mode]] }
      return this.#store(version ? `${version}\t${name}\0` : '', notes, env)
    })
  }

  async #store(entry: string, notes: Notes, env: Environment): Promise<Snapshot> {
    const vault = this.#vault
    const place = vault.placeFor(vault.path, vault.path, env)
    const tree = entry ? (await plumb(place, ['mktree', '-z'], { input: entry })).trim() : EMPTY_TREE
    return { tree, notes: await vault.writeNotes(notes), isOfFile: true }
  }
}
