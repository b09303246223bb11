import { END_OF_TIME, PAGE_SESSIONS } from '#shared/protocol'
import { pageOf, trim } from '../../machines/pages'
import { findAgent } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'

export function overviewHandlers(modules: Modules): Handlers<'overview'> {
  const { store, views, credentials, feed, terminalPrompts, machines } = modules

  return {
    'overview.subscribe': async ({ followsInbox, finished, held }, { caller }) => {
      await credentials.findDefault({ asksAgain: followsInbox })
      if (feed.listenerCount('relayed') === 0) for (const link of machines.links) trim(link, held)
      // The mirrors hold a page already, so a window's first overview waits for no machine.
      if (finished > PAGE_SESSIONS) await machines.loadPages(END_OF_TIME, finished)
      caller.signal.throwIfAborted()
      const own = feed.overview(finished, held)
      caller.followOverview({ isPeer: false })
      if (followsInbox) for (const holder of [terminalPrompts, machines]) holder.holdFor(caller.signal)
      if (machines.links.length === 0) return own
      return {
        ...own,
        ...pageOf([own, ...machines.pages()], { finished, held }),
        totals: {
          ...own.totals,
          ...Object.fromEntries(machines.links.map(({ name, total }) => [name, total])),
        },
      }
    },
    'overview.page': ({ before, finished }) => {
      const { ids, since } = store.liveView.finished(before, finished)
      return { ...views.rows(ids), since }
    },
    'overview.session': ({ id }) => views.rows([findAgent(store, id).sessionId]),
  }
}
