import { agentIdOf, sessionIdOf, weightOf, type Tally } from './batch'
import type { Batch, Cursor } from '../../store/imports'
import { discover, setApart, sizeOf, type Source } from './discover'
import type { ArchiveHost, Job } from './protocol'
import { fingerprintOf, SessionReader } from './session-reader'
import { ProjectSummaries } from './summaries'

/** Batches are handed over in groups of this weight, since the index takes few large writes much faster. */
const GROUP_WEIGHT = 1024 * 1024

/** Copies every session at a path into the archive. It reads one group ahead of the writer, and no further. */
export async function importPath({ path }: Job, host: ArchiveHost): Promise<void> {
  const tally: Tally = { bytes: 0, problems: [] }
  const summaries = new ProjectSummaries()
  let sources = discover(path, tally.problems)
  const bytesTotal = sources.reduce((total, source) => total + sizeOf(source), 0)
  let unchanged = 0
  const tell = (): Promise<void> => {
    const progress = { bytesDone: Math.min(tally.bytes, bytesTotal), bytesTotal, unchanged }
    unchanged = 0
    return host.progress({ ...progress, problems: tally.problems.splice(0) })
  }

  while (sources.length > 0) {
    const cursors = await host.cursors(sources.map(({ identity }) => sessionIdOf(identity)))
    // The watcher, or another file with the same session id, got there first. These are read again.
    const overtaken = new Set<Source>()
    const group = new Map<Batch, Source>()
    // Those that are in the archive already, and have had nothing to add so far.
    const idle = new Set<Source>()
    let weight = 0
    let writing: Promise<unknown> = Promise.resolve()
    const handOver = async (): Promise<void> => {
      await writing
      const sent = [...group]
      const written = host.write([...group.keys()]).then((taken) => {
        for (const [index, [, source]] of sent.entries()) if (!taken[index]) overtaken.add(source)
      })
      writing = Promise.all([written, tell()])
      group.clear()
      weight = 0
    }
    for (const [index, source] of sources.entries()) {
      const cursor = cursors[index]
      const apart = setApart(source, cursor)
      if (apart) {
        overtaken.add(apart)
        continue
      }
      const end = tally.bytes + sizeOf(source)
      if (cursor) idle.add(source)
      if (cursor?.fingerprint !== fingerprintOf(source)) {
        const reader = new SessionReader(source, cursor && (await corrected(cursor, source, host)))
        for (const batch of reader.read(summaries.addTo(source), false, tally)) {
          if (batch.entries.length > 0) idle.delete(source)
          group.set(batch, source)
          if ((weight += weightOf(batch.entries)) >= GROUP_WEIGHT) await handOver()
          if (overtaken.has(source)) break
        }
      }
      tally.bytes = end
    }
    await handOver()
    await writing
    unchanged += [...idle].filter((source) => !overtaken.has(source)).length
    sources = [...overtaken]
  }
  await tell()
}

/** Before format 5, a cursor also counted the lines that close an export, where a later one has messages. */
async function corrected(cursor: Cursor, { identity, files }: Source, host: ArchiveHost): Promise<Cursor> {
  if (cursor.bytes !== undefined || !files[0]?.head.isExport) return cursor
  const stored = await host.exportedLines(sessionIdOf(identity))
  const lines = Object.keys(cursor.lines).map((key) => [key, stored[agentIdOf(identity, key)] ?? 0] as const)
  return { ...cursor, lines: Object.fromEntries(lines) }
}
