import { setTimeout as delay } from 'node:timers/promises'
import type { ArchiveResults } from '#shared/archive'
import type { SessionId } from '#shared/ids'
import { findRanges } from '#shared/search-text'
import type { Session } from '#shared/sessions'
import { entryText } from '../store/search/entry-text'
import { typedPath } from '../agents/folders'
import { findAgent } from '../server/lookup'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'
import { exportSession } from './exporting'
import { pages } from './pages'

const ERASE_PATIENCE_MS = 5000

export function archiveHandlers({
  store,
  views,
  dispatcher,
  archive,
}: Parts): Handlers<keyof ArchiveResults> {
  const { indexer, importer, watching, housekeeping, adoption } = archive
  const sessionIdOf = (id: string): SessionId => findAgent(store, id).sessionId
  const sessionOf = (id: SessionId): Session => views.session(id).session

  return {
    'archive.status': async () => {
      await archive.findClaudeFolder()
      return archive.status
    },
    'archive.unknownIds': ({ ids }) =>
      ids.filter(
        (id) => [...store.idsStartingWith('agents', id), ...store.idsStartingWith('items', id)].length === 0,
      ),
    'archive.list': ({ filter, offset, limit }) => {
      const { ids, total } = store.filings.list(filter, offset, limit)
      return { sessions: ids.map(sessionOf), total }
    },
    'archive.facets': () => store.filings.facets(),
    'archive.search': ({ query, filter, limit }) =>
      indexer.whenCurrent(() => store.search.find(query, filter, limit)),
    'sessions.get': ({ id }) => sessionOf(sessionIdOf(id)),
    'transcript.find': async ({ id, query }, { caller }) => {
      const found: number[] = []
      for await (const page of pages(store, findAgent(store, id).id)) {
        caller.signal.throwIfAborted()
        for (const entry of page) if (findRanges(entryText(entry), query, 1).length > 0) found.push(entry.seq)
      }
      return found
    },

    'sessions.update': (change, { commit }) =>
      commit(() => {
        const id = sessionIdOf(change.id)
        housekeeping.update(id, change)
        return sessionOf(id)
      }),
    'sessions.delete': async ({ id }, { commit }) => {
      await dispatcher.quiet(sessionIdOf(id))
      const sessionId = sessionIdOf(id)
      commit(() => {
        housekeeping.delete(sessionId)
        return null
      })
      // In a large archive it goes on after the answer.
      await Promise.race([housekeeping.erase(), delay(ERASE_PATIENCE_MS)])
      return null
    },
    'sessions.export': async ({ id, folder, format }) => ({
      files: await exportSession(store, views.session(sessionIdOf(id)), typedPath(folder), format),
    }),
    'sessions.continue': async (request, { commit }) => {
      const start = await adoption.prepareContinuation(findAgent(store, request.id), request)
      return commit(() => sessionOf(start().sessionId))
    },

    'import.run': async ({ path, env }) =>
      importer.run(path === undefined ? await archive.findClaudeFolder(env) : typedPath(path)),
    'import.cancel': () => {
      importer.cancel()
      return null
    },
    'watch.set': async ({ on, env }) => {
      watching.set(on ? await archive.findClaudeFolder(env) : null)
      return archive.status
    },
  }
}
