import { activeSkills, type Agent } from '../agent'
import type { Outcome } from '../host'
import { exchange } from './exchange'
import { toMessages } from './messages'
import { buildRequest } from './request'
import { interpret } from './stop-reasons'

/** Asks the model for its next reply and commits it. It gives an outcome only if the agent cannot go on. */
export async function requestReply(agent: Agent): Promise<Outcome | undefined> {
  const { segment, entries, turn, lastReply } = agent.conversation
  if (!segment) throw new Error('The conversation has no system prompt.')
  const skills = activeSkills(agent)
  const { failure, isMishap } = await exchange(agent, {
    wish: {
      model: skills.findLast(({ model }) => model)?.model,
      effort: skills.findLast(({ effort }) => effort)?.effort,
    },
    build: (ticket) =>
      buildRequest(segment, toMessages(entries), ticket, lastReply?.stopReason === 'max_tokens'),
    settle: (message, ticket) => interpret(message, ticket.modelId, turn.mishaps),
  })
  turn.mishaps = isMishap ? turn.mishaps + 1 : 0
  return failure === undefined ? undefined : { phase: 'failed', result: failure }
}
