import { closeSync, constants, openSync, readSync } from 'node:fs'
import type { Batch, Cursor } from '../../store/imports'
import { discover, withOwnIdentity, sizeOf, listTranscripts, type Source } from './discover'
import { linesOf } from './heads'
import { agentIdOf, sessionIdOf, weightOf, type ReadStats, type ArchiveHost, type Job } from './protocol'
import { fingerprintOf, SessionReader } from './session-reader'

const SUMMARY_MARK = 'summary"'
/** Batches are sent in groups of this weight, since the index is much faster with a few large writes. */
const GROUP_WEIGHT = 1024 * 1024

/** Copies every session at a path into the archive. It reads one group ahead of the writer, and no further. */
export async function importPath({ path }: Job, host: ArchiveHost): Promise<void> {
  const stats: ReadStats = { bytes: 0, problems: [] }
  const summaries = new ProjectSummaries()
  let sources = discover(path, stats.problems)
  const bytesTotal = sources.reduce((total, source) => total + sizeOf(source), 0)
  let unchanged = 0
  const reportProgress = (): Promise<void> => {
    const progress = { bytesDone: Math.min(stats.bytes, bytesTotal), bytesTotal, unchanged }
    unchanged = 0
    return host.progress({ ...progress, problems: stats.problems.splice(0) })
  }

  while (sources.length > 0) {
    const cursors = await host.cursors(sources.map(({ identity }) => sessionIdOf(identity)))
    // Sources that the watcher, or another file with the same session id, wrote to first.
    const toReread = new Set<Source>()
    const group = new Map<Batch, Source>()
    // Sources that are in the archive already, and have given no new entries so far.
    const idle = new Set<Source>()
    let weight = 0
    let writing: Promise<unknown> = Promise.resolve()
    const flush = async (): Promise<void> => {
      await writing
      const sent = [...group]
      const written = host.write([...group.keys()]).then((taken) => {
        for (const [index, [, source]] of sent.entries()) if (!taken[index]) toReread.add(source)
      })
      writing = Promise.all([written, reportProgress()])
      group.clear()
      weight = 0
    }
    for (const [index, source] of sources.entries()) {
      const cursor = cursors[index]
      const separate = withOwnIdentity(source, cursor)
      if (separate) {
        toReread.add(separate)
        continue
      }
      const end = stats.bytes + sizeOf(source)
      if (cursor) idle.add(source)
      if (cursor?.fingerprint !== fingerprintOf(source)) {
        const reader = new SessionReader(source, cursor && (await corrected(cursor, source, host)))
        for (const batch of reader.read(summaries.addTo(source), null, stats)) {
          if (batch.entries.length > 0) idle.delete(source)
          group.set(batch, source)
          if ((weight += weightOf(batch.entries)) >= GROUP_WEIGHT) await flush()
          if (toReread.has(source)) break
        }
      }
      stats.bytes = end
    }
    await flush()
    await writing
    unchanged += [...idle].filter((source) => !toReread.has(source)).length
    sources = [...toReread]
  }
  await reportProgress()
}

/** Before format 5, a cursor also counted the lines that close an export, where a later one has messages. */
async function corrected(cursor: Cursor, { identity, files }: Source, host: ArchiveHost): Promise<Cursor> {
  if (cursor.bytes !== undefined || !files[0]?.head.isExport) return cursor
  const stored = await host.exportedLines(sessionIdOf(identity))
  const lines = Object.keys(cursor.lines).map((key) => [key, stored[agentIdOf(identity, key)] ?? 0] as const)
  return { ...cursor, lines: Object.fromEntries(lines) }
}

/**
 * Finds the titles that are not in a file's first lines. It scans each project once, and parses only the files
 * that contain the word.
 */
class ProjectSummaries {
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
      for (let position = 0; ; position += buffer.length - SUMMARY_MARK.length) {
        const size = readSync(file, buffer, 0, buffer.length, position)
        if (buffer.subarray(0, size).includes(SUMMARY_MARK)) return true
        if (size < buffer.length) return false
      }
    } catch {
      return false
    } finally {
      if (file !== undefined) closeSync(file)
    }
  }
}
