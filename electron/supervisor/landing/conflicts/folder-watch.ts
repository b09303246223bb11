import { watch, type FSWatcher } from 'node:fs'
import { join, posix, sep } from 'node:path'

/** Watches some folders below a top one, and none of their subfolders. Paths start at the top, and use slashes. */
export class FolderWatch {
  readonly #top: string
  readonly #onChange: (path: string) => void
  readonly #recursive: boolean
  readonly #watchers = new Map<string, FSWatcher>()

  constructor(top: string, onChange: (path: string) => void, { recursive = false } = {}) {
    this.#top = top
    this.#onChange = onChange
    this.#recursive = recursive
  }

  /** Watches those that exist, in their order, up to `max`. True if one is new, and so may have changed unseen. */
  set(folders: Iterable<string>, max = Infinity): boolean {
    const kept = new Set<string>()
    let isAnyNew = false
    for (const folder of folders) {
      if (kept.size >= max) break
      if (!this.#watchers.has(folder) && this.#add(folder)) isAnyNew = true
      if (this.#watchers.has(folder)) kept.add(folder)
    }
    for (const folder of this.#watchers.keys()) if (!kept.has(folder)) this.#drop(folder)
    return isAnyNew
  }

  close(): void {
    this.set([])
  }

  #add(folder: string): boolean {
    const options = { persistent: false, recursive: this.#recursive }
    try {
      const watcher = watch(join(this.#top, folder), options, (event, name) => {
        const path = posix.join(folder, name?.replaceAll(sep, '/') ?? '')
        // A watch follows a folder that is moved, and ends with one that is deleted.
        if (event === 'rename') this.#dropBelow(path)
        this.#onChange(path)
      })
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.#drop(folder)),
      )
      return true
    } catch {
      // It does not exist here, or the system has no watches left.
      return false
    }
  }

  #dropBelow(path: string): void {
    if (!this.#watchers.has(path)) return
    for (const folder of this.#watchers.keys()) if (`${folder}/`.startsWith(`${path}/`)) this.#drop(folder)
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close()
    this.#watchers.delete(folder)
  }
}
