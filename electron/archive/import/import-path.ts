import { sessionIdOf, type Tally } from './batch'
import { discover, sizeOf, type Source } from './discover'
import type { ArchiveHost, Job } from './protocol'
import { fingerprintOf, SessionReader } from './session-reader'

/** Copies every session at a path into the archive. It reads one batch ahead of the writer, and no further. */
export async function importPath({ path, models }: Job, host: ArchiveHost): Promise<void> {
  const tally: Tally = { bytes: 0, problems: [] }
  let sources = discover(path, tally.problems)
  const bytesTotal = sources.reduce((total, source) => total + sizeOf(source), 0)
  let unchanged = 0
  const tell = (): Promise<void> => {
    const progress = { bytesDone: Math.min(tally.bytes, bytesTotal), bytesTotal, unchanged }
    unchanged = 0
    return host.progress({ ...progress, problems: tally.problems.splice(0) })
  }

  while (sources.length > 0) {
    const cursors = await host.cursors(sources.map(({ id }) => sessionIdOf(id)))
    // The watcher, or another copy of the same session, got there first. These are read again.
    const overtaken = new Set<Source>()
    let writing: Promise<unknown> = Promise.resolve()
    for (const [index, source] of sources.entries()) {
      const cursor = cursors[index]
      const end = tally.bytes + sizeOf(source)
      let isUnchanged = cursor !== undefined
      if (cursor?.fingerprint !== fingerprintOf(source)) {
        for (const batch of new SessionReader(source.id, cursor, models).read(source, false, tally)) {
          await writing
          if (overtaken.has(source)) break
          isUnchanged &&= batch.entries.length === 0
          writing = Promise.all([host.write(batch).then((ok) => ok || overtaken.add(source)), tell()])
        }
      }
      if (isUnchanged && !overtaken.has(source)) unchanged++
      tally.bytes = end
    }
    await writing
    sources = [...overtaken]
  }
  await tell()
}
