import { plural } from '#shared/text'
import { notice, systemMessage } from '#shared/transcript'
import type { Agent } from './agent'
import { owedRun } from './delegation/mentions'
import { fireHooks } from './hooks/fire'
import type { Outcome } from './host'

/** A Stop hook that never relents would otherwise spend money for ever. */
const MAX_STOP_BLOCKS = 8

/** The model has finished its turn. This gives the outcome, unless it finds the agent more to do. */
export async function concludeTurn(agent: Agent): Promise<Outcome | undefined> {
  const { host, conversation } = agent
  const owed = owedRun(agent)
  if (owed) {
    await host.append(owed)
    return undefined
  }
  const outcome: Outcome = { phase: 'completed', result: conversation.report }
  if (await host.expectsWakeUp()) return outcome

  const { turn } = conversation
  const event = agent.depth === 0 ? 'Stop' : 'SubagentStop'
  const { blocked } = await fireHooks(agent, event, {
    match: agent.depth === 0 ? undefined : agent.definition?.name,
    payload: { stop_hook_active: turn.stopBlocks > 0, last_assistant_message: conversation.report },
  })
  if (blocked === undefined || agent.haltReason !== undefined) return outcome
  if (turn.stopBlocks === MAX_STOP_BLOCKS) {
    await host.append([
      notice('warning', `A ${event} hook blocked ${MAX_STOP_BLOCKS} times in a row, and was overridden.`),
    ])
    return outcome
  }
  turn.stopBlocks++
  await host.append([systemMessage(`A ${event} hook wants you to go on:\n${blocked}`)])
  return undefined
}

export function outOfTurns({ conversation }: Agent): Outcome {
  const note = `[It reached its limit of ${plural(conversation.turn.replies, 'turn')} (maxTurns), so this result is partial. A message resumes it.]`
  return { phase: 'completed', result: `${conversation.report}\n\n${note}`.trim() }
}
