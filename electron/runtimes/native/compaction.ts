import { conflict } from '#shared/errors'
import { coded } from '#shared/language/coded'
import {
  callsOf,
  notice,
  systemMessage,
  textOf,
  type CompactionEntry,
  type HistoryEntry,
  type NoticeEntry,
  type SegmentEntry,
  type ReplyEntry,
} from '#shared/transcript'
import type { AgentRun } from './agent-run'
import { fireSessionStart } from './hooks/start-hooks'
import type { Outcome } from '../host'
import { ContextOverflow, ThinkingRefused } from './model/failures'
import { buildRequest, clip, flatten, toMessages } from './model/messages'

const DEFAULT_PERCENT = 85
const MAX_REQUEST_CHARS = 4000
const MAX_SHRINKS = 4

const INSTRUCTION = `Your context is being compacted. Call no tool. Write a summary of the conversation so far, which will replace it, so that you can carry on from the summary alone. Keep:
- what the user asked for, with every constraint and correction, in their words where the wording matters;
- instructions from skills that still apply;
- decisions and their reasons, and what was tried and failed;
- the files that were changed or matter, with the names and values that you would otherwise look up again;
- calls that were denied;
- what is done and verified, what is under way, and the next step.`

type Dependencies = Pick<AgentRun, 'conversation' | 'session' | 'host' | 'hooks' | 'model' | 'depth'>

/** Replaces the older part of a conversation with the model's summary of it. */
export class Compactor {
  readonly #deps: Dependencies
  /** The reply after which a hook blocked a compaction, so that the next try waits for another reply. */
  #refusedAt: ReplyEntry | undefined

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** Whether the agent is near its context limit, and has replied since the last try. */
  get isDue(): boolean {
    const override = Number.parseFloat(this.#deps.session.env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE ?? '')
    const percent = override > 0 && override <= 100 ? override : DEFAULT_PERCENT
    const { tokens, compactions, lastReply, isPaused, settings } = this.#deps.conversation
    const mayTry = compactions === 0 && lastReply !== undefined && lastReply !== this.#refusedAt && !isPaused
    return mayTry && tokens >= (settings.contextLimit * percent) / 100
  }

  async compactNearLimit(): Promise<void> {
    const entry = await this.compact('auto')
    if (entry.kind === 'notice') this.#refusedAt = this.#deps.conversation.lastReply
    await this.#deps.host.append([entry])
  }

  /** The API found the request too long. If the usual compaction is not enough, the second keeps nothing. */
  async compactAfterOverflow(): Promise<Outcome | undefined> {
    const { compactions, history } = this.#deps.conversation
    const isFirst = compactions === 0 && history.some(({ kind }) => kind === 'reply')
    const entry = compactions < 2 ? await this.compact('auto', isFirst ? {} : { kept: 0 }) : undefined
    if (entry) await this.#deps.host.append([entry])
    return entry?.kind === 'compaction' ? undefined : { phase: 'failed', why: coded('failure.overflow') }
  }

  /** Gives the entry to commit. `focus` is what the user wants the summary to dwell on. */
  async compact(
    trigger: CompactionEntry['trigger'],
    { kept = unansweredCount(this.#deps.conversation.history), focus = '' } = {},
  ): Promise<CompactionEntry | NoticeEntry> {
    const { conversation, hooks, host, session, depth } = this.#deps
    const { history, segment, tokens, latestRequest: request } = conversation
    const older = history.slice(0, history.length - kept)
    if (!segment || older.length === 0) return notice('info', coded('compact.nothing'))
    const payload = { trigger, custom_instructions: focus }
    const { blocked } = await hooks.fire('PreCompact', { match: trigger, payload })
    if (blocked !== undefined) return notice('warning', coded('compact.blocked', { why: blocked }))

    const summary = await this.#summarise(segment, older, focus)
    const parts = [
      request &&
        !history.slice(older.length).includes(request) &&
        `Your latest request, word for word:\n${clip(textOf(request.content), MAX_REQUEST_CHARS)}`,
      await host.openWork(),
      ...(depth === 0 ? await fireSessionStart(hooks, session, 'compact') : []),
    ]
    const restated = parts.filter(Boolean).join('\n\n')
    return { kind: 'compaction', trigger, summary, tokensBefore: tokens, kept, restated }
  }

  async #summarise(segment: SegmentEntry, older: readonly HistoryEntry[], focus: string): Promise<string> {
    const instruction = systemMessage(focus ? `${INSTRUCTION}\n\nThe user adds: ${focus}` : INSTRUCTION)
    // The unchanged history reads the cache. Only if that is refused is it sent as text, cut until it fits.
    let history = older
    let room = Math.min(flatten(older).length, this.#deps.conversation.settings.contextLimit * 2)
    for (let shrinks = 0; ; shrinks++) {
      try {
        const messages = [...history, instruction]
        const summary =
          (await this.#ask(segment, messages, false)) || (await this.#ask(segment, messages, true))
        if (summary !== '') return summary
        throw conflict('compact.noSummary')
      } catch (error) {
        if (shrinks === MAX_SHRINKS) throw error
        if (error instanceof ContextOverflow) room = Math.floor(room / 2)
        else if (!(error instanceof ThinkingRefused)) throw error
        history = [systemMessage(`The conversation so far, as text:\n\n${flatten(older, room)}`)]
      }
    }
  }

  /** Forbidding tools invalidates the cache, so it is only for a model that called one instead of answering. */
  async #ask(segment: SegmentEntry, history: HistoryEntry[], forbidsTools: boolean): Promise<string> {
    const { conversation, model } = this.#deps
    const { stopReason, text } = await model.sideRequest({ activity: { kind: 'compacting' } }, (ticket) => ({
      ...buildRequest(segment, toMessages(history, conversation.segmentStart), ticket),
      ...(forbidsTools && segment.tools.length > 0 && { tool_choice: { type: 'none' } }),
    }))
    if (stopReason === 'model_context_window_exceeded') throw new ContextOverflow()
    return stopReason === 'refusal' || stopReason === 'tool_use' ? '' : text.trim()
  }
}

/** The entries that a compaction keeps: those after the last reply, and that reply if it made calls. */
function unansweredCount(history: readonly HistoryEntry[]): number {
  const index = history.findLastIndex(({ kind }) => kind === 'reply')
  const reply = history[index]
  return history.length - index - (reply?.kind === 'reply' && callsOf(reply).length > 0 ? 0 : 1)
}
