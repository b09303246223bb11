// What a rewind does to agents: those that it stops, and the one whose conversation goes back.
import { coded } from '#shared/language/coded'
import { abandonedSpans, spanOf } from '#shared/rewind'
import { textOf, type ReplyEntry } from '#shared/transcript'
import { promptTokens } from '#shared/usage'
import type { Lifecycle } from '../agents/lifecycle'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Anchor, Moment } from '../store/checkpoints'
import type { Store } from '../store/store'

export type Target = Moment & { anchor: Anchor }

/** The agent that got the message, and those that started after it, if they are at work. */
export function agentsToStop({ agents }: Store, { sessionId, at, anchor }: Target): AgentRecord[] {
  return agents
    .inSession(sessionId)
    .filter((agent) => isRunning(agent) && (agent.id === anchor.agentId || agent.createdAt > at))
}

export function stopWork(store: Store, lifecycle: Lifecycle, target: Target): void {
  const { agents, mail } = store
  const why = coded('stop.rewound')
  const { agentId } = target.anchor
  store.transaction(() => {
    const later = agents
      .inSession(target.sessionId)
      .filter(({ id, createdAt }) => createdAt > target.at && id !== agentId)
    const isLater = (id: string | null | undefined): boolean => later.some((agent) => agent.id === id)
    for (const { id, parentId } of later.filter((agent) => !isLater(agent.parentId)))
      lifecycle.stop(id, why, { report: parentId !== agentId })

    const agent = agents.get(agentId)
    for (const { id, message } of mail.unread(agentId))
      if (message.kind === 'replay' || isLater(message.from)) mail.remove(agent, id)
    if (!isRunning(agent)) return
    // Its earlier subagents go on, and so it goes on waiting for them.
    if (!agents.children(agentId).some(isRunning)) {
      lifecycle.stop(agentId, why)
      return
    }
    for (const { id } of mail.fromUser(agentId)) mail.markUnsent(agent, id)
    lifecycle.interrupt(agentId)
  })
}

/** Brings an agent's record in line with its conversation, once the rewind's entry has been appended. */
export function takeConversationBack(store: Store, agent: AgentRecord, { anchor }: Target): void {
  const { agents, transcripts, items } = store
  const abandoned = abandonedSpans(store.checkpoints.jumps(agent.id))
  // From the end, since what is wanted lies near it and the transcript can be huge.
  const replies = (): IteratorObject<ReplyEntry> =>
    transcripts.backwards(agent.id, abandoned).filter((entry) => entry.kind === 'reply')
  const tokens = replies().find(({ request }) => request)?.request?.tokens
  const [lastReply] = replies()
  agents.update(agent, {
    contextTokens: tokens ? promptTokens(tokens) + tokens.outputTokens : 0,
    ...(agent.phase === 'completed' && { result: lastReply ? textOf(lastReply.content) : null }),
  })

  // An outside agent starts its next run from a copy. Only the session that the last rewind left is still as it was.
  const isLastUndone = anchor.undoes?.jump && store.checkpoints.jumps(agent.id).at(-2)?.seq === anchor.seq
  const outside = isLastUndone ? anchor.outside : undefined
  agents.update(agent, { outsideId: outside?.id ?? null })
  if (outside)
    agents.updateBrief(agent.id, { ...agents.brief(agent.id), reportedTotal: outside.reportedTotal })

  const brief = agents.brief(agent.id)
  const setup = anchor.setup ?? brief.beforeHandoffs
  if (setup && setup.type !== agent.type) {
    // The mode stays, so that a rewind never widens what the agent may do.
    const { definition, type, color, model, effort } = setup
    agents.updateBrief(agent.id, { ...brief, definition })
    agents.update(agent, { type, color, model, effort })
  }

  // Allowing a denial would run a call that the conversation no longer holds.
  for (const item of items.ofAgent(agent.id)) {
    if (item.status !== 'open' || item.kind !== 'denial') continue
    const result = transcripts.findResult(agent.id, item.callId)
    if (!result || spanOf(abandoned, result.seq)) items.resolve(item, 'cancelled')
  }
}
