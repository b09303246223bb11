import { typedPath } from '../../agents/folders'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function archiveHandlers(modules: Modules): Handlers<'archive' | 'import' | 'watch'> {
  const { store, views, archive } = modules

  const { indexer, importer, watcher } = archive
  return {
    'archive.status': async () => {
      await archive.findClaudeFolder()
      return archive.status
    },
    'archive.unknownIds': ({ ids }) => ids.filter((id) => !store.hasId(id)),
    'archive.list': ({ filter, offset, limit }) => {
      const { ids, total } = store.archive.list(filter, offset, limit)
      return { sessions: ids.map((id) => views.session(id).session), total }
    },
    'archive.facets': () => store.archive.facets(),
    'archive.search': ({ query, filter, limit }) =>
      indexer.whenCurrent(() => store.search.find(query, filter, limit)),
    'import.run': async ({ path, env }) =>
      importer.run(path === undefined ? await archive.findClaudeFolder(env) : typedPath(path)),
    'import.cancel': () => {
      importer.cancel()
      return null
    },
    'watch.set': async ({ on, env }) => {
      watcher.set(on ? await archive.findClaudeFolder(env) : null)
      return archive.status
    },
  }
}
