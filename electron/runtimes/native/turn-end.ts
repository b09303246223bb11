import { coded, type Coded } from '#shared/language/coded'
import { plural } from '#shared/text'
import { notice, systemMessage } from '#shared/transcript'
import type { AgentRun } from './agent-run'
import type { Conversation } from './conversation'
import { textFrom } from './hooks/callbacks'
import type { Outcome } from '../host'
import { startPendingMention } from './mentions'
import { toMessages } from './model/messages'

/** A Stop hook that never relents would otherwise spend money for ever. */
const MAX_STOP_BLOCKS = 8

type Dependencies = Pick<AgentRun, 'host' | 'conversation' | 'hooks' | 'kind' | 'depth' | 'definition'>

/** Gives the outcome of a finished turn, unless a pending mention or a Stop hook gives the agent more to do. */
export async function endTurn(deps: Dependencies): Promise<Outcome | undefined> {
  const { host, conversation, hooks } = deps
  const mention = startPendingMention(conversation)
  if (mention) {
    await host.append(mention)
    return undefined
  }
  if (await host.expectsWakeUp()) return { phase: 'completed', result: conversation.report }

  const objection = await askStopHooks(deps)
  if (objection !== undefined && hooks.haltReason === undefined) {
    if (conversation.turn.stopBlocks++ < MAX_STOP_BLOCKS) {
      await host.append([systemMessage(coded('told.hookObjects', { why: objection }))])
      return undefined
    }
    await host.append([notice('warning', coded('hook.overridden', { count: MAX_STOP_BLOCKS }))])
  }
  return { phase: 'completed', result: await outputOf(deps) }
}

export function outOfTurns(conversation: Conversation): Outcome {
  const note = `[It reached its limit of ${plural(conversation.turn.replies, 'turn')} (maxTurns), so this result is partial. A message resumes it.]`
  return { phase: 'completed', result: `${conversation.report}\n\n${note}`.trim() }
}

async function askStopHooks({ conversation, hooks, kind, depth }: Dependencies): Promise<Coded | undefined> {
  const { turn, report } = conversation
  const payload = { stop_hook_active: turn.stopBlocks > 0, last_assistant_message: report }
  if (depth > 0) return (await hooks.fire('SubagentStop', { match: hooks.agentType, payload })).blocked
  const { blocked } = await hooks.fire('Stop', { payload })
  return (
    blocked ?? (kind === 'teammate' ? (await hooks.fire('TeammateIdle', { payload })).blocked : undefined)
  )
}

function outputOf({ conversation, hooks, kind, definition }: Dependencies): Promise<string> | string {
  const { report, history } = conversation
  const extractor = kind === 'tool' ? definition?.outputExtractor : undefined
  if (!extractor) return report
  const payload = { output: report, history: toMessages(history, history.length) }
  return textFrom(hooks, { ...extractor, option: 'outputExtractor' }, 'output', payload)
}
