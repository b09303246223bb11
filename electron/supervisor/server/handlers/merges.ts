import { word } from '#shared/language/coded'
import type { MergeResult } from '#shared/merging'
import type { EndedMerge } from '../../landing/merge-queue'
import { findAgent } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'

export function mergeHandlers({ store, environments, landing, merges }: Modules): Handlers<'merges'> {
  return {
    'merges.defaults': ({ id }) => landing.defaults(findAgent(store, id).id),
    'merges.start': ({ ids, env, ...choices }, { commit }) => {
      const agents = ids.map((id) => findAgent(store, id))
      const sessions = agents.map(({ sessionId }) => store.sessions.get(sessionId))
      for (const session of sessions)
        if (env && session.capabilities.message) environments.offer(session, env)
      return commit(() => merges.add(agents, choices).map(({ id }) => id))
    },
    'merges.wait': async ({ id }, { caller }) =>
      resultOf(await merges.ended(findAgent(store, id).id, caller.signal)),
    'merges.output': ({ id }) => merges.output(findAgent(store, id).id),
    'merges.fix': async ({ id }, { commit }) => {
      const handOver = await merges.prepareFix(findAgent(store, id).id)
      return commit(() => {
        handOver()
        return null
      })
    },
    'merges.cancel': async ({ id }, { commit }) => {
      await merges.cancel(findAgent(store, id).id)
      return commit(() => null)
    },
    'merges.reorder': ({ ids }, { commit }) =>
      commit(() => {
        for (const id of ids) merges.postpone(findAgent(store, id).id)
        return null
      }),
    'merges.dismiss': ({ ids }, { commit }) =>
      commit(() => {
        for (const id of ids) merges.dismiss(findAgent(store, id).id)
        return null
      }),
  }
}

export function resultOf({ agent, state, why, output }: EndedMerge): MergeResult {
  const detail = `${word(why)}\n${output}`.trimEnd()
  return { sessionId: agent.sessionId, agentId: agent.id, outcome: state, detail }
}
