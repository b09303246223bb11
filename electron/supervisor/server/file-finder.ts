import { sep } from 'node:path'
import { rgPath } from '@vscode/ripgrep'
import { execa } from 'execa'

const MAX_RESULTS = 20
/** Long enough for one listing to serve all the keystrokes of a word. */
const FRESH_MS = 5000
/** In a home folder or on a slow mount, only what was listed within these limits is searched. */
const LIMITS = { timeout: 2000, maxBuffer: 8_000_000 }
const LIST_FILES = ['--files', '--no-config', '--hidden', '--no-require-git', '--glob=!.git', '--null']

interface File {
  path: string
  folded: string
}

function fold(text: string): string {
  return text.normalize('NFKC').toLowerCase()
}

/** Finds files by a part of their path, for completing `@` mentions. */
export class FileFinder {
  readonly #listings = new Map<string, Promise<File[]>>()

  /** Names that start with the query come first, then names that hold it, then paths. Shorter is better. */
  async find(folder: string, query: string): Promise<string[]> {
    const wanted = fold(query)
    const rank = (folded: string): number => {
      const name = folded.slice(folded.lastIndexOf('/') + 1)
      if (name.startsWith(wanted) || folded.startsWith(wanted)) return 0
      return name.includes(wanted) ? 1 : 2
    }
    return (await this.#listingOf(folder))
      .filter(({ folded }) => folded.includes(wanted))
      .map(({ path, folded }) => ({ path, rank: rank(folded) }))
      .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length || (a.path < b.path ? -1 : 1))
      .slice(0, MAX_RESULTS)
      .map(({ path }) => path)
  }

  #listingOf(folder: string): Promise<File[]> {
    const known = this.#listings.get(folder)
    if (known) return known
    const listing = listFiles(folder).finally(() => {
      setTimeout(() => this.#listings.delete(folder), FRESH_MS).unref()
    })
    this.#listings.set(folder, listing)
    return listing
  }
}

async function listFiles(cwd: string): Promise<File[]> {
  const { stdout } = await execa(rgPath, LIST_FILES, {
    ...LIMITS,
    cwd,
    stdin: 'ignore',
    stderr: 'ignore',
    reject: false,
  })
  // What follows the last separator is empty, or a path that was cut off.
  return stdout
    .split('\0')
    .slice(0, -1)
    .map((listed) => listed.replaceAll(sep, '/'))
    .map((path) => ({ path, folded: fold(path) }))
}
