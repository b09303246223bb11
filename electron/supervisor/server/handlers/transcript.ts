import { findRanges } from '#shared/search-text'
import { entryText } from '../../store/search-terms'
import { findAgent } from '../lookup'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function transcriptHandlers({ store, views }: Modules): Handlers<'transcript'> {
  return {
    'transcript.read': ({ id, limit, before }) => views.transcript(findAgent(store, id).id, limit, before),
    'transcript.subscribe': ({ id, limit, after }, { caller }) => {
      const agentId = findAgent(store, id).id
      const missed = after === undefined ? limit : Math.max(0, store.transcripts.lastSeq(agentId) - after)
      const page = views.transcript(agentId, missed)
      caller.transcripts.add(page.agentId)
      return page
    },
    'transcript.unsubscribe': ({ id }, { caller }) => {
      caller.transcripts.delete(findAgent(store, id).id)
      return null
    },
    'transcript.find': async ({ id, query }, { caller }) => {
      const found: number[] = []
      for await (const page of store.transcripts.pages(findAgent(store, id).id)) {
        caller.signal.throwIfAborted()
        for (const entry of page) if (findRanges(entryText(entry), query, 1).length > 0) found.push(entry.seq)
      }
      return found
    },
  }
}
