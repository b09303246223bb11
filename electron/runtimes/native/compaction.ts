import {
  callsOf,
  notice,
  systemMessage,
  textOf,
  type CompactionEntry,
  type HistoryEntry,
  type NoticeEntry,
  type SegmentEntry,
} from '#shared/transcript'
import type { AgentRun } from './agent-run'
import { fireHooks } from './hooks/hooks'
import { fireSessionStart } from './hooks/start-hooks'
import type { Outcome } from '../host'
import { sideRequest } from './model/exchange'
import { ContextOverflow, ThinkingRefused } from './model/failures'
import { buildRequest, clip, flatten, toMessages } from './model/messages'

const DEFAULT_PERCENT = 85
const MAX_REQUEST_CHARS = 4000

/** Whether the agent is near its context limit, and has said something since it last compacted. */
export function needsCompaction({ conversation, session, now, compactionRefusedAt }: AgentRun): boolean {
  const override = Number.parseFloat(session.env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE ?? '')
  const percent = override > 0 && override <= 100 ? override : DEFAULT_PERCENT
  const { tokens, compactions, lastReply, isPaused } = conversation
  const mayTry =
    compactions === 0 && lastReply !== undefined && lastReply !== compactionRefusedAt && !isPaused
  return mayTry && tokens >= (now.contextLimit * percent) / 100
}

export async function compactNearLimit(agent: AgentRun): Promise<void> {
  const entry = await compact(agent, 'auto', keptOf(agent.conversation.history))
  if (entry.kind === 'notice') agent.compactionRefusedAt = agent.conversation.lastReply
  await agent.host.append([entry])
}

/** The API found the request too long. If the usual compaction is not enough, the second keeps nothing. */
export async function compactAfterOverflow(agent: AgentRun): Promise<Outcome | undefined> {
  const { compactions, history } = agent.conversation
  const isFirst = compactions === 0 && history.some(({ kind }) => kind === 'reply')
  const entry = compactions < 2 ? await compact(agent, 'auto', isFirst ? keptOf(history) : 0) : undefined
  if (entry) await agent.host.append([entry])
  return entry?.kind === 'compaction' ? undefined : { phase: 'failed', result: new ContextOverflow().message }
}

/** For the user's `/compact`, with what they want the summary to dwell on. */
export function compactNow(agent: AgentRun, focus: string): Promise<CompactionEntry | NoticeEntry> {
  return compact(agent, 'manual', keptOf(agent.conversation.history), focus)
}

async function compact(
  agent: AgentRun,
  trigger: CompactionEntry['trigger'],
  kept: number,
  focus = '',
): Promise<CompactionEntry | NoticeEntry> {
  const { history, segment, tokens, latestRequest: request } = agent.conversation
  const older = history.slice(0, history.length - kept)
  if (!segment || older.length === 0) return notice('info', 'There is nothing to compact yet.')
  const { blocked } = await fireHooks(agent, 'PreCompact', {
    match: trigger,
    payload: { trigger, custom_instructions: focus },
  })
  if (blocked !== undefined) return notice('warning', `A PreCompact hook blocked the compaction: ${blocked}`)

  const summary = await summarise(agent, segment, older, focus)
  const restated = [
    request &&
      !history.slice(older.length).includes(request) &&
      `Your latest request, word for word:\n${clip(textOf(request.content), MAX_REQUEST_CHARS)}`,
    await agent.host.openWork(),
    ...(agent.depth === 0 ? await fireSessionStart(agent, 'compact') : []),
  ]
  return {
    kind: 'compaction',
    trigger,
    summary,
    tokensBefore: tokens,
    kept,
    restated: restated.filter(Boolean).join('\n\n'),
  }
}

/** How much of the end the model has yet to answer: what follows its last reply, and that reply if it made calls. */
function keptOf(history: readonly HistoryEntry[]): number {
  const index = history.findLastIndex(({ kind }) => kind === 'reply')
  const reply = history[index]
  return history.length - index - (reply?.kind === 'reply' && callsOf(reply).length > 0 ? 0 : 1)
}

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
