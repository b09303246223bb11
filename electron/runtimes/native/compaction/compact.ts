import {
  callsOf,
  notice,
  textOf,
  type CompactionEntry,
  type HistoryEntry,
  type NoticeEntry,
} from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { fireHooks } from '../hooks/fire'
import { fireSessionStart } from '../hooks/greeting'
import type { Outcome } from '../host'
import { ContextOverflow } from '../model/failures'
import { clip } from './flatten'
import { summarise } from './summarise'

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
