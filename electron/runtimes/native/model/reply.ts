import { coded } from '#shared/language/coded'
import { notice } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { Outcome } from '../../host'
import type { Compactor } from '../compaction'
import { ContextOverflow, ThinkingRefused } from './failures'
import { isThinking, buildRequest, toMessages } from './messages'
import { interpret } from './stop-reasons'

/** Asks the model for its next reply and commits it. It gives an outcome only if the agent cannot go on. */
export async function requestReply(
  { conversation, model, session, host, signal }: AgentRun,
  compactor: Compactor,
): Promise<Outcome | undefined> {
  const { segment, history, segmentStart, turn, activeSkills, uncachedPrefix } = conversation
  if (!segment) throw new Error('The conversation has no system prompt.')
  const onResponse = uncachedPrefix ? await session.cacheWarming.takeTurn(uncachedPrefix, signal) : undefined
  try {
    const { failure, isInvalid, overflowed } = await model.request({
      options: {
        model: session.modelId(activeSkills.findLast((skill) => skill.model)?.model),
        effort: activeSkills.findLast((skill) => skill.effort)?.effort,
      },
      build: (ticket) => buildRequest(segment, toMessages(history, segmentStart), ticket),
      settle: (answer, ticket) => interpret(answer, ticket.modelId, turn.invalidReplies),
      onResponse,
    })
    if (overflowed) throw new ContextOverflow()
    turn.invalidReplies = isInvalid ? turn.invalidReplies + 1 : 0
    return failure === undefined ? undefined : { phase: 'failed', why: failure }
  } catch (error) {
    if (error instanceof ContextOverflow) return await compactor.compactAfterOverflow()
    const hasThinking = history
      .slice(segmentStart)
      .some((entry) => entry.kind === 'reply' && entry.content.some(isThinking))
    if (!(error instanceof ThinkingRefused && hasThinking)) throw error
    // Thinking from before a segment is not sent, so starting the same segment again drops it.
    await host.append([
      notice('info', coded('reply.thinkingDropped')),
      { kind: 'segment', system: segment.system, tools: segment.tools, origins: segment.origins },
    ])
    return undefined
  } finally {
    onResponse?.()
  }
}
