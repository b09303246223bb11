import { conflict } from '#shared/errors'
import { feedbackOn } from '../../landing/pulls/feedback'
import { findAgent } from '../lookup'
import type { Modules } from '../modules'
import type { Handlers } from '../router'

export function pullHandlers({ store, dispatcher, pullTracker, publisher }: Modules): Handlers<'pulls'> {
  return {
    'pulls.plan': ({ id, env }) => publisher.plan(findAgent(store, id).id, env),
    'pulls.open': async ({ id, env, ...choices }, { commit }) => {
      const agent = findAgent(store, id)
      await dispatcher.quiet(agent.sessionId)
      const result = await publisher.open(agent.id, choices, env)
      return commit(() => result)
    },
    'pulls.get': async ({ id, env }) => {
      const holder = pullTracker.holderOf(findAgent(store, id).id)
      await pullTracker.refresh(holder.id, env)
      return store.pulls.get(holder.id)?.pull ?? null
    },
    'pulls.refresh': () => pullTracker.refreshAll().then(() => null),
    'pulls.feedback': ({ id, env }) =>
      pullTracker.exclusive(findAgent(store, id).id, async (holder) => {
        const head = store.pulls.get(holder.id)?.head
        const tools = await pullTracker.toolsFor(holder, env)
        const found = head && (await pullTracker.find(holder, head, tools))
        if (!found) throw conflict('pull.none')
        return feedbackOn(tools.gh, found)
      }),
  }
}
