import { TreelineError } from '#shared/errors'
import { isNewer } from '#shared/builds'
import type { SessionId } from '#shared/ids'
import type { Command, FeatureResults } from '#shared/protocol'
import type { Agent } from '#shared/sessions'
import type { Task } from '#shared/teams'
import { launchDemo } from '../../demo/launch'
import type { AgentRecord } from '../store/agents'
import { forkDirective } from '../agents/forks'
import { retry } from '../inbox/retries'
import { findOwnAgent } from '../archive/imported'
import { encodeAttachments } from '../agents/attachments'
import { findAgent } from './lookup'
import type { Parts } from '../parts'
import { inboxCommands } from './inbox-commands'
import { keyCommands } from './key-commands'
import type { Exchange, Handlers } from './router'

export function commandHandlers(
  parts: Parts,
  stop: () => void,
): Handlers<Exclude<Command, keyof FeatureResults>> {
  const { store, views, sessions, lifecycle, delegation, dispatcher, credentials } = parts
  const { mailbox, tasks, watch } = parts
  let demo: ReturnType<typeof launchDemo> | undefined

  /** Answers once the processes that the change stopped are gone. */
  async function changeAgent(
    id: string,
    { commit }: Exchange<Agent>,
    change: (agent: AgentRecord) => void,
  ): Promise<Agent> {
    const agent = findOwnAgent(store, id)
    const result = commit(() => {
      change(agent)
      return views.agent(agent.id)
    })
    await dispatcher.quiet(agent.sessionId)
    return result
  }

  function changeTasks(id: string, { commit }: Exchange<Task>, change: (sessionId: SessionId) => Task): Task {
    const { sessionId } = findAgent(store, id)
    return commit(() => {
      const task = change(sessionId)
      parts.teams.reviewStall(sessionId)
      return task
    })
  }

  return {
    'sessions.create': async ({ sessions: requests, env }, { commit, caller }) => {
      const prepared = await sessions.prepare(requests, env)
      const created = commit(() =>
        prepared.map((each) => {
          sessions.create(each)
          dispatcher.leases.setInWindow(each.session.id, !env)
          return views.session(each.session.id).session
        }),
      )
      // A script may go straight to a session's folder. The window shows the session at once, where it can be stopped.
      for (const { lead } of prepared.filter((each) => env && each.lead.worktree)) {
        await watch.until(lead, caller.signal, () => {
          const { phase, worktree } = store.agents.get(lead.id)
          return phase !== 'active' || !worktree?.removed || undefined
        })
      }
      return created
    },
    'sessions.configure': async (change, { commit }) => {
      const { sessionId } = findOwnAgent(store, change.id)
      const fields = await sessions.prepareChange(sessionId, change)
      return commit(() => {
        store.agents.update({ id: store.sessions.get(sessionId).leadId, sessionId }, fields)
        return views.session(sessionId).session
      })
    },

    'agents.send': async ({ id, text, attachments, env }, exchange) => {
      const agent = findOwnAgent(store, id)
      const directive = forkDirective(text)
      // Without any, nothing is awaited, so messages sent in quick succession keep their order.
      const blocks = attachments.length > 0 ? await encodeAttachments(text, attachments) : []
      dispatcher.leases.setInWindow(agent.sessionId, !env)
      const session = store.sessions.get(agent.sessionId)
      if (env) credentials.lend(session, env)
      if (env) parts.environments.offer(session, env)
      if (directive === undefined) {
        return changeAgent(id, exchange, (recipient) => {
          mailbox.fromUser(recipient, text, blocks)
        })
      }
      // An agent that has only just been started has yet to commit the prompt that a fork inherits.
      const hasBegun = (): boolean =>
        store.transcripts.hasSegment(agent.id) || store.agents.get(agent.id).phase !== 'active'
      if (agent.kind !== 'fork')
        await watch.until(agent, exchange.caller.signal, () => hasBegun() || undefined)
      return exchange.commit(() => views.agent(delegation.fork(store.agents.get(agent.id), directive)))
    },
    'agents.interrupt': ({ id }, exchange) =>
      changeAgent(id, exchange, (agent) => {
        lifecycle.interrupt(agent.id)
      }),
    'agents.stop': ({ id }, exchange) =>
      changeAgent(id, exchange, (agent) => {
        lifecycle.stop(agent.id, 'Stopped by the user.', { byUser: true })
      }),
    'agents.background': ({ id }, exchange) =>
      changeAgent(id, exchange, (agent) => {
        delegation.sendToBackground(agent)
      }),
    'agents.retry': async ({ id, env, cwd }, { commit }) => {
      const agent = findAgent(store, id)
      if (!store.filings.get(agent.sessionId).imported) {
        if (cwd)
          throw new TreelineError('invalid', 'Only an imported agent can be retried in another folder.')
        if (env) parts.environments.offer(store.sessions.get(agent.sessionId), env)
        return commit(() => views.agent(retry(store, lifecycle, agent)))
      }
      const start = await parts.archive.adoption.prepareRetry(agent, { id, env, cwd })
      return commit(() => views.agent(start().id))
    },

    'team.addTask': ({ id, ...task }, exchange) =>
      changeTasks(id, exchange, (sessionId) => tasks.create(sessionId, tasks.nextId(sessionId), task, null)),
    'team.updateTask': ({ id, ...change }, exchange) =>
      changeTasks(id, exchange, (sessionId) => tasks.update(sessionId, change, null)),

    ...inboxCommands(parts),

    'spending.pause': ({ paused }, { commit }) =>
      commit(() => {
        parts.budgets.setPaused(paused)
        return parts.budgets.spending
      }),

    ...keyCommands(parts),
    'demo.start': async () => {
      if (!demo) {
        demo = launchDemo(process.env)
        const forget = (): void => (demo = undefined)
        demo.then(({ ended }) => ended).then(forget, forget)
      }
      return { url: (await demo).url }
    },
    upgrade: (successor) => ({
      isImminent: isNewer(successor.build, parts.build) && parts.handover.request(successor),
    }),
    shutdown: () => {
      // After the answer is on its way.
      setImmediate(stop)
      return null
    },
  }
}
