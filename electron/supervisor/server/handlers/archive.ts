import { typedPath } from '../../agents/folders'
import type { Views } from '../../agents/views'
import type { Archive } from '../../archive/archive'
import type { Store } from '../../store/store'
import type { Handlers } from '../router'

interface Dependencies {
  store: Store
  views: Views
  archive: Archive
}

export function archiveHandlers(deps: Dependencies): Handlers<'archive' | 'import' | 'watch'> {
  const { store, views, archive } = deps

  const { indexer, importer, watcher } = archive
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
