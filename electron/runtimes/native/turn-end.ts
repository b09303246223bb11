import { plural } from '#shared/text'
import { notice, systemMessage } from '#shared/transcript'
import { typeOf, type AgentRun } from './agent-run'
import { textFrom } from './hooks/callbacks'
import { fireHooks } from './hooks/hooks'
import type { Outcome } from '../host'
import { owedRun } from './mentions'
import { toMessages } from './model/messages'

/** A Stop hook that never relents would otherwise spend money for ever. */
const MAX_STOP_BLOCKS = 8

/** The model has finished its turn. This gives the outcome, unless it finds the agent more to do. */
export async function concludeTurn(agent: AgentRun): Promise<Outcome | undefined> {
  const { host, conversation } = agent
  const owed = owedRun(agent)
  if (owed) {
    await host.append(owed)
    return undefined
  }
  if (await host.expectsWakeUp()) return { phase: 'completed', result: conversation.report }

  const objection = await askStopHooks(agent)
  if (objection !== undefined && !agent.ending) {
    if (conversation.turn.stopBlocks++ < MAX_STOP_BLOCKS) {
      await host.append([systemMessage(`A hook wants you to go on:\n${objection}`)])
      return undefined
    }
    await host.append([
      notice(
        'warning',
        `A hook refused to let the agent stop ${MAX_STOP_BLOCKS} times in a row, and was overridden.`,
      ),
    ])
  }
  return { phase: 'completed', result: await outputOf(agent) }
}

export function outOfTurns({ conversation }: AgentRun): Outcome {
  const note = `[It reached its limit of ${plural(conversation.turn.replies, 'turn')} (maxTurns), so this result is partial. A message resumes it.]`
  return { phase: 'completed', result: `${conversation.report}\n\n${note}`.trim() }
}

async function askStopHooks(agent: AgentRun): Promise<string | undefined> {
  const { turn, report } = agent.conversation
  const payload = { stop_hook_active: turn.stopBlocks > 0, last_assistant_message: report }
  if (agent.depth > 0)
    return (await fireHooks(agent, 'SubagentStop', { match: typeOf(agent), payload })).blocked
  const { blocked } = await fireHooks(agent, 'Stop', { payload })
  return (
    blocked ??
    (agent.kind === 'teammate' ? (await fireHooks(agent, 'TeammateIdle', { payload })).blocked : undefined)
  )
}

function outputOf(agent: AgentRun): Promise<string> | string {
  const { report, history } = agent.conversation
  const extractor = agent.kind === 'tool' ? agent.definition?.outputExtractor : undefined
  if (!extractor) return report
  const payload = { output: report, history: toMessages(history, history.length) }
  return textFrom(agent, { ...extractor, option: 'outputExtractor' }, 'output', payload)
}
