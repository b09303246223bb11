import { on } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import type { SessionId } from '#shared/ids'
import type { Change } from '#shared/protocol'
import { isSettled, type Session } from '#shared/sessions'
import { typedPath } from '../../agents/folders'
import { exportedFiles, writeExport } from '../../archive/export/export'
import { prepareTries } from '../../sessions/tries'
import { findAgent, findAgentThatCan } from '../lookup'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

const ERASE_WAIT_MS = 5000

export function sessionHandlers(modules: Modules): Handlers<'sessions'> {
  const { store, views, sessions, watch, dispatcher, archive, timelines } = modules
  const { housekeeping, continuations } = archive
  const sessionIdOf = (id: string): SessionId => findAgent(store, id).sessionId
  const sessionOf = (id: SessionId): Session => views.session(id).session

  return {
    'sessions.create': async ({ sessions: requests, asTries, env }, { commit, caller }) => {
      const prepared = await (asTries
        ? prepareTries(sessions, requests, env)
        : sessions.prepare(requests, env))
      const created = commit(() =>
        prepared.map((each) => {
          sessions.create(each)
          dispatcher.leases.setInWindow(each.session.id, !env)
          return sessionOf(each.session.id)
        }),
      )
      // A script may enter the worktree as soon as it has the answer. The window shows the session without
      // waiting.
      for (const { lead } of prepared.filter((each) => env && each.lead.worktree)) {
        await watch.until(lead, caller.signal, () => {
          const { phase, worktree } = store.agents.get(lead.id)
          return phase !== 'active' || !worktree?.removed || undefined
        })
      }
      return created
    },
    'sessions.configure': async (change, { commit }) => {
      const { sessionId } = findAgentThatCan('configure', store, change.id)
      const fields = await sessions.prepareChange(sessionId, change)
      return commit(() => {
        store.agents.update({ id: store.sessions.get(sessionId).leadId, sessionId }, fields)
        return sessionOf(sessionId)
      })
    },
    'sessions.offer': ({ id }) => store.sessions.offer(sessionIdOf(id)) ?? null,
    'sessions.list': ({ all }) =>
      views
        .sessions(all)
        .map(({ session }) => session)
        .reverse(),
    'sessions.tree': ({ id }) => views.session(sessionIdOf(id)).agents,
    'sessions.wait': async ({ ids: given, timeoutSeconds }, { caller }) => {
      const ids = given.map(sessionIdOf)
      if (timeoutSeconds === undefined) return awaitSettled(modules, ids, caller.signal)
      const timeout = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
      return awaitSettled(modules, ids, AbortSignal.any([caller.signal, timeout])).catch((error: unknown) => {
        if (timeout.aborted) return ids.map(sessionIdOf).map(sessionOf)
        throw error
      })
    },
    'sessions.get': ({ id }) => sessionOf(sessionIdOf(id)),
    'sessions.update': (change, { commit }) =>
      commit(() => {
        const id = sessionIdOf(change.id)
        housekeeping.update(id, change)
        return sessionOf(id)
      }),
    'sessions.delete': async ({ id }, { commit }) => {
      await dispatcher.quiet(sessionIdOf(id))
      await housekeeping.untilExported(sessionIdOf(id))
      const sessionId = sessionIdOf(id)
      commit(() => {
        housekeeping.delete(sessionId)
        return null
      })
      // In a large archive, erasing continues after the answer.
      await Promise.race([housekeeping.erase(), delay(ERASE_WAIT_MS)])
      return null
    },
    'sessions.export': async ({ id, folder, format }) => {
      const sessionId = sessionIdOf(id)
      const files = exportedFiles(store, views.session(sessionId), format)
      return { files: await housekeeping.keepDuring(sessionId, writeExport(files, typedPath(folder))) }
    },
    'sessions.continue': async (request, { commit }) => {
      const start = await continuations.prepareContinuation(findAgent(store, request.id), request)
      return commit(() => sessionOf(start().sessionId))
    },
    'sessions.timeline': ({ id }) => timelines.of(sessionIdOf(id)),
  }
}

async function awaitSettled(
  { store, views, feed, dispatcher }: Modules,
  ids: SessionId[],
  signal: AbortSignal,
): Promise<Session[]> {
  // One may be deleted while the others are awaited.
  const current = (): Session[] => ids.map((id) => views.session(findAgent(store, id).sessionId).session)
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
