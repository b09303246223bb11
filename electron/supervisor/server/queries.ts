import { on } from 'node:events'
import type { SessionId } from '#shared/ids'
import type { Change, Query, FeatureResults } from '#shared/protocol'
import { isSettled, type Session } from '#shared/sessions'
import { listFolder } from '../agents/folders'
import { findAgent, findItem } from './lookup'
import type { Parts } from '../parts'
import type { Handlers } from './router'

export function queryHandlers(parts: Parts, url: string): Handlers<Exclude<Query, keyof FeatureResults>> {
  const { store, views, feed, pool, sessions, credentials, folder } = parts
  return {
    status: () => ({
      pid: process.pid,
      url,
      dataFolder: folder.root,
      build: parts.build,
      upgrade: parts.handover.pending,
      failedUpgrade: parts.handover.failedBuild ?? null,
      paused: store.spending.isPaused,
      workers: pool.status(),
    }),
    'overview.subscribe': async (_params, { caller }) => {
      await credentials.findDefault()
      caller.signal.throwIfAborted()
      const overview = feed.overview()
      caller.followOverview()
      return overview
    },
    'sessions.list': ({ all }) =>
      views
        .sessions(all)
        .map(({ session }) => session)
        .reverse(),
    'sessions.tree': ({ id }) => views.session(findAgent(store, id).sessionId).agents,
    'sessions.wait': ({ ids }, { caller }) =>
      awaitSettled(
        parts,
        ids.map((id) => findAgent(store, id).sessionId),
        caller.signal,
      ),
    'agents.get': ({ id }) => views.agent(findAgent(store, id).id),
    'transcript.read': ({ id, limit, before }) => views.transcript(findAgent(store, id).id, limit, before),
    'transcript.subscribe': ({ id, limit }, { caller }) => {
      const page = views.transcript(findAgent(store, id).id, limit)
      caller.transcripts.add(page.agentId)
      return page
    },
    'transcript.unsubscribe': ({ id }, { caller }) => {
      caller.transcripts.delete(findAgent(store, id).id)
      return null
    },
    'team.get': ({ id, limit }) => views.team(findAgent(store, id).sessionId, limit),
    'inbox.list': () => store.items.allOpen(),
    'inbox.proposeAlways': ({ id, rules }) => parts.alwaysAllowing.propose(findItem(store, id), rules),
    'folders.list': ({ path }) => listFolder(path),
    'config.inspect': async ({ options, env }) =>
      pool.anyWorker.inspect(await sessions.folderContext(options, env)),
    'permissions.check': async ({ tool, input, options, env }) =>
      pool.anyWorker.check({ name: tool, input }, await sessions.folderContext(options, env)),
  }
}

async function awaitSettled(
  { views, feed, dispatcher }: Parts,
  ids: SessionId[],
  signal: AbortSignal,
): Promise<Session[]> {
  const current = (): Session[] => ids.map((id) => views.session(id).session)
  for (;;) {
    const unsettled = new Set(current().flatMap((session) => (isSettled(session) ? [] : [session.id])))
    if (unsettled.size > 0) {
      for await (const [change] of on(feed, 'change', { signal }) as AsyncIterable<[Change]>) {
        const { sessions, archived = [] } = change
        for (const id of archived)
          if (unsettled.has(id) && isSettled(views.session(id).session)) unsettled.delete(id)
        for (const session of sessions) if (isSettled(session)) unsettled.delete(session.id)
        if (unsettled.size === 0) break
      }
    }
    await Promise.all(ids.map((id) => dispatcher.quiet(id)))
    // One of them may have been woken while the others were awaited.
    const sessions = current()
    if (sessions.every(isSettled)) return sessions
  }
}
