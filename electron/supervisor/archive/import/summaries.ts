import { closeSync, constants, openSync, readSync } from 'node:fs'
import { listTranscripts, type Source } from './discover'
import { linesOf } from './heads'

const MARK = 'summary"'

/**
 * Finds the titles that stand further down a project's files than their heads. It looks through a project once,
 * when one of its sessions is first read, and parses only the files that have the word.
 */
export class ProjectSummaries {
  readonly #byFolder = new Map<string, ReadonlyMap<string, string>>()
  readonly #buffer = Buffer.allocUnsafe(256 * 1024)

  addTo(source: Source): Source {
    const { folder } = source
    const summaries =
      this.#byFolder.get(folder) ??
      new Map([...source.summaries, ...listTranscripts(folder, [], 0).flatMap((path) => this.#read(path))])
    this.#byFolder.set(folder, summaries)
    return { ...source, summaries }
  }

  #read(path: string): [leafUuid: string, title: string][] {
    const found: [string, string][] = []
    for (const line of this.#hasMark(path) ? linesOf(path) : []) {
      if (line.type === 'summary' && line.leafUuid && line.summary) found.push([line.leafUuid, line.summary])
    }
    return found
  }

  /** A file that cannot be read is reported when its own session is. */
  #hasMark(path: string): boolean {
    const buffer = this.#buffer
    let file: number | undefined
    try {
      file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
      for (let position = 0; ; position += buffer.length - MARK.length) {
        const size = readSync(file, buffer, 0, buffer.length, position)
        if (buffer.subarray(0, size).includes(MARK)) return true
        if (size < buffer.length) return false
      }
    } catch {
      return false
    } finally {
      if (file !== undefined) closeSync(file)
    }
  }
}
