import { setImmediate as breathe } from 'node:timers/promises'
import type { AgentId } from '#shared/ids'
import type { Entry } from '#shared/transcript'
import type { Store } from '../store/store'

// A transcript may be hundreds of megabytes, so it is read in pages, with room for other work between them.
const PAGE = 200

/** The transcript up to and including `last`. */
export async function* pages(
  store: Store,
  id: AgentId,
  last = store.transcripts.lastSeq(id),
): AsyncGenerator<Entry[]> {
  for (let done = 0; done < last; done += PAGE) {
    const size = Math.min(PAGE, last - done)
    yield store.transcripts.before(id, done + size + 1, size)
    await breathe()
  }
}

/** The last page first. Each is oldest first. */
export async function* pagesBackwards(store: Store, id: AgentId): AsyncGenerator<Entry[]> {
  for (let last = store.transcripts.lastSeq(id); last > 0; last -= PAGE) {
    yield store.transcripts.before(id, last + 1, PAGE)
    await breathe()
  }
}
