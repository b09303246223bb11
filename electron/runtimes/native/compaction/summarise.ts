import { systemMessage, type HistoryEntry, type SegmentEntry } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { sideRequest } from '../model/exchange'
import { ContextOverflow, ThinkingRefused } from '../model/failures'
import { toMessages } from '../model/messages'
import { buildRequest } from '../model/request'
import { flatten } from './flatten'

const INSTRUCTION = `Your context is being compacted. Call no tool. Write a summary of the conversation so far, which will replace it, so that you can carry on from the summary alone. Keep:
- what the user asked for, with every constraint and correction, in their words where the wording matters;
- instructions from skills that still apply;
- decisions and their reasons, and what was tried and failed;
- the files that were changed or matter, with the names and values that you would otherwise look up again;
- calls that were denied;
- what is done and verified, what is under way, and the next step.`

const MAX_SHRINKS = 4

/** The model's summary of the start of the agent's history. */
export async function summarise(
  agent: AgentRun,
  segment: SegmentEntry,
  older: readonly HistoryEntry[],
  focus: string,
): Promise<string> {
  const instruction = systemMessage(focus ? `${INSTRUCTION}\n\nThe user adds: ${focus}` : INSTRUCTION)
  // The history as it is reads the cache. Only if that is refused is it sent as text, cut until it fits.
  let history = older
  let room = Math.min(flatten(older).length, agent.now.contextLimit * 2)
  for (let shrinks = 0; ; shrinks++) {
    try {
      const messages = [...history, instruction]
      const summary =
        (await ask(agent, segment, messages, false)) || (await ask(agent, segment, messages, true))
      if (summary === '')
        throw new Error(
          'The model wrote no summary, so the conversation could not be compacted. Send a message to try again.',
        )
      return summary
    } catch (error) {
      if (shrinks === MAX_SHRINKS) throw error
      if (error instanceof ContextOverflow) room = Math.floor(room / 2)
      else if (!(error instanceof ThinkingRefused)) throw error
      history = [systemMessage(`The conversation so far, as text:\n\n${flatten(older, room)}`)]
    }
  }
}

/** Forbidding tools costs the cache, so it is only for a model that called one rather than answer. */
async function ask(
  agent: AgentRun,
  segment: SegmentEntry,
  history: HistoryEntry[],
  forbidsTools: boolean,
): Promise<string> {
  const messages = toMessages(history, agent.conversation.segmentStart)
  const { stopReason, text } = await sideRequest(agent, { activity: 'Compacting its context' }, (ticket) => ({
    ...buildRequest(segment, messages, ticket),
    ...(forbidsTools && segment.tools.length > 0 && { tool_choice: { type: 'none' } }),
  }))
  if (stopReason === 'model_context_window_exceeded') throw new ContextOverflow()
  return stopReason === 'refusal' || stopReason === 'tool_use' ? '' : text.trim()
}
