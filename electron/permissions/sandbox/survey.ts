/* oxlint-disable node/no-sync -- Look-ups of single names, each quicker than a turn of the event loop. */
import { lstatSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate as yieldToOthers } from 'node:timers/promises'
import { unlessThrown } from '#shared/errors'

/** What a file or a folder is to the sandbox. */
export type Finding = 'hide' | 'guard' | 'repository'
export type Classify = (path: string, isFolder: boolean) => Finding | undefined

interface Listing {
  changedAt: number
  found: [string, Finding][]
  folders: string[]
}

/** A folder's time moves in ticks, so one that has only just changed may change again unnoticed. */
const SETTLED_MS = 50
/** The worker's other sessions get a turn after this many folders. */
const BATCH = 64

/** Finds the paths that need a mount. It reads a folder again only once that has changed. */
export class Survey {
  readonly #listings = new Map<string, Listing>()

  /** It remembers what `classify` said, so that must always say the same. */
  constructor(readonly classify: Classify) {}

  /** Goes level by level, so that it is the deepest folders that a limit leaves out. */
  async below(top: string, limits: { depth: number; folders: number }): Promise<[string, Finding][]> {
    const found: [string, Finding][][] = []
    let level = [top]
    for (let depth = 0; depth <= limits.depth && level.length > 0; depth++) {
      const folders = level.slice(0, limits.folders - found.length)
      const listings: Listing[] = []
      for (let start = 0; start < folders.length; start += BATCH) {
        if (start > 0) await yieldToOthers()
        listings.push(
          ...(await Promise.all(folders.slice(start, start + BATCH).map((each) => this.#list(each)))),
        )
      }
      for (const listing of listings) found.push(listing.found)
      level = listings.flatMap(({ folders }) => folders)
    }
    return found.flat()
  }

  async #list(folder: string): Promise<Listing> {
    const stats = unlessThrown(() => lstatSync(folder))
    const listing: Listing = { changedAt: stats?.ctimeMs ?? 0, found: [], folders: [] }
    if (!stats?.isDirectory()) return listing
    const known = this.#listings.get(folder)
    if (known?.changedAt === listing.changedAt) return known
    const isSettled = Date.now() - listing.changedAt > SETTLED_MS
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => undefined)
    // A command may have closed it, to open it again once it has been passed over.
    if (!entries) return { ...listing, found: [[folder, 'hide']] }
    for (const entry of entries) {
      const path = join(folder, entry.name)
      const finding = this.classify(path, entry.isDirectory())
      if (finding) listing.found.push([path, finding])
      if (entry.isDirectory() && finding !== 'hide' && !['.git', 'node_modules'].includes(entry.name))
        listing.folders.push(path)
    }
    if (isSettled) this.#listings.set(folder, listing)
    return listing
  }
}
