import { activeSkills, type AgentRun } from '../agent-run'
import { compactAfterOverflow } from '../compaction'
import type { Outcome } from '../../host'
import { dropThinking } from '../segment'
import { exchange } from './exchange'
import { ContextOverflow, ThinkingRefused } from './failures'
import { buildRequest, toMessages } from './messages'
import { interpret } from './stop-reasons'

/** Asks the model for its next reply and commits it. It gives an outcome only if the agent cannot go on. */
export async function requestReply(agent: AgentRun): Promise<Outcome | undefined> {
  const { segment, history, segmentStart, turn } = agent.conversation
  if (!segment) throw new Error('The conversation has no system prompt.')
  const skills = activeSkills(agent)
  const onResponse = agent.coldPrefix
    ? await agent.session.cacheWarming.takeTurn(agent.coldPrefix, agent.signal)
    : undefined
  agent.coldPrefix = undefined
  try {
    const { failure, isMishap, overflowed } = await exchange(agent, {
      wish: {
        model: agent.session.modelId(skills.findLast(({ model }) => model)?.model),
        effort: skills.findLast(({ effort }) => effort)?.effort,
      },
      build: (ticket) => buildRequest(segment, toMessages(history, segmentStart), ticket),
      settle: (answer, ticket) => interpret(answer, ticket.modelId, turn.mishaps),
      onResponse,
    })
    if (overflowed) throw new ContextOverflow()
    turn.mishaps = isMishap ? turn.mishaps + 1 : 0
    return failure === undefined ? undefined : { phase: 'failed', result: failure }
  } catch (error) {
    if (error instanceof ContextOverflow) return await compactAfterOverflow(agent)
    if (error instanceof ThinkingRefused && (await dropThinking(agent))) return undefined
    throw error
  } finally {
    onResponse?.()
  }
}
