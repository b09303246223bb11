import type { Capability } from '#shared/capabilities'
import { conflict, invalid } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { runtimeTitle } from '#shared/runtimes'
import type { Agent } from '#shared/sessions'
import { encodeAttachments } from '../../agents/user-message'
import { forkDirective } from '../../agents/new-agent'
import { isRunning, type AgentRecord } from '../../store/agents'
import { findAgent, findAgentThatCan } from '../lookup'
import type { Exchange, Handlers } from '../router'
import type { Modules } from '../modules'

export function agentHandlers(modules: Modules): Handlers<'agents'> {
  const { store, denials, views, lifecycle, delegation, watch } = modules
  const { mailbox, dispatcher, credentials, environments, archive, inspector, reports } = modules

  /** Answers once the processes that the change stopped are gone. */
  async function changeAgent(
    capability: Capability,
    id: string,
    { commit }: Exchange<Agent>,
    change: (agent: AgentRecord) => void,
  ): Promise<Agent> {
    const agent = findAgentThatCan(capability, store, id)
    const result = commit(() => {
      change(agent)
      return views.agent(agent.id)
    })
    await dispatcher.quiet(agent.sessionId)
    return result
  }

  return {
    'agents.send': async ({ id, text, attachments, env }, exchange) => {
      const directive = forkDirective(text)
      const agent = findAgentThatCan(directive === undefined ? 'message' : 'fork', store, id)
      // Nothing is awaited without attachments, so that messages sent in quick succession keep their order.
      const blocks = attachments.length > 0 ? await encodeAttachments(text, attachments) : []
      dispatcher.leases.setInWindow(agent.sessionId, !env)
      const session = store.sessions.get(agent.sessionId)
      if (env) credentials.lend(session, env)
      if (env) environments.offer(session, env)
      if (directive === undefined) {
        return changeAgent('message', id, exchange, (recipient) => mailbox.fromUser(recipient, text, blocks))
      }
      // A fork inherits the system prompt, which an agent that has just started may not have stored yet.
      const hasBegun = (): boolean => {
        const { outsideId, phase } = store.agents.get(agent.id)
        return outsideId !== null || phase !== 'active' || store.transcripts.hasSegment(agent.id)
      }
      if (agent.kind !== 'fork')
        await watch.until(agent, exchange.caller.signal, () => hasBegun() || undefined)
      return exchange.commit(() => views.agent(delegation.fork(store.agents.get(agent.id), directive)))
    },
    'agents.interrupt': ({ id }, exchange) =>
      changeAgent('stop', id, exchange, (agent) => lifecycle.interrupt(agent.id)),
    'agents.stop': ({ id }, exchange) =>
      changeAgent('stop', id, exchange, (agent) =>
        lifecycle.stop(agent.id, coded('stop.byUser'), { byUser: true }),
      ),
    'agents.background': ({ id }, exchange) =>
      changeAgent('delegation', id, exchange, (agent) => delegation.sendToBackground(agent)),
    'agents.retry': async ({ id, env, cwd, runtime }, { commit }) => {
      const agent = findAgent(store, id)
      const session = store.sessions.get(agent.sessionId)
      if (session.capabilities.retry) {
        if (runtime && runtime !== session.runtime)
          throw invalid('import.sameRuntime', { runtime: runtimeTitle(session.runtime) })
        if (cwd) throw invalid('import.onlyElsewhere')
        if (env) environments.offer(session, env)
        const attempts = await reports.ofSession(session.id, 'attempts', agent.id)
        return commit(() => views.agent(denials.retry(findAgent(store, agent.id), attempts)))
      }
      const start = await archive.continuations.prepareRetry(agent, { id, env, cwd, runtime })
      return commit(() => views.agent(start().id))
    },
    'agents.clear': ({ id }, { commit }) =>
      commit(() => {
        const agent = findAgentThatCan('clear', store, id)
        if (isRunning(agent)) throw conflict('agent.atWork')
        store.transcripts.append(agent, [
          {
            kind: 'compaction',
            trigger: 'manual',
            summary: 'The user cleared the conversation.',
            tokensBefore: agent.contextTokens,
            cleared: true,
          },
        ])
        store.agents.update(agent, { contextTokens: 0 })
        return null
      }),
    'agents.get': ({ id }) => views.agent(findAgent(store, id).id),
    'agents.setup': ({ id }) => inspector.setup(findAgent(store, id)),
    'agents.inspect': ({ id }) => {
      const agent = findAgent(store, id)
      return reports.ofSession(agent.sessionId, 'inspect', agent.id)
    },
  }
}
