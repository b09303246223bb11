import { coded } from '#shared/language/coded'
import {
  callsOf,
  systemMessage,
  textResult,
  type Content,
  type Entry,
  type HistoryEntry,
  type ReplyBlock,
  type ReplyEntry,
  type ResultEntry,
} from '#shared/transcript'

const BEGINNING = coded('told.begunElsewhere')
const HANDOVER = coded('told.continued')
const NO_RESULT = 'The transcript has no result for this call, so its outcome is unknown.'

function isFilled(block: Content | ReplyBlock): boolean {
  return block.type !== 'text' || block.text.trim() !== ''
}

/** A history entry that keeps the time at which it was first written. */
export type DatedEntry = HistoryEntry & { at?: number }

/** From a transcript's pages, last first: what the model last saw, which is one branch since a compaction. */
export async function lastBranch(pages: AsyncIterable<Entry[]>): Promise<Entry[]> {
  const branch: Entry[] = []
  let next = Infinity
  for await (const page of pages) {
    for (const entry of page.toReversed()) {
      if (entry.seq > next) continue
      branch.push(entry)
      if (entry.kind === 'compaction') return branch.reverse()
      next = entry.seq - 1 - ('skips' in entry ? (entry.skips ?? 0) : 0)
    }
  }
  return branch.reverse()
}

/**
 * A branch of an imported conversation, as a history that the API accepts: each reply is whole and followed by one
 * result per call, and thinking, whose signatures were made for another prompt, is left out.
 */
export function continuableHistory(branch: readonly Entry[]): DatedEntry[] {
  const results = new Map<string, ResultEntry>()
  const replies = new Map<string, ReplyEntry>()
  const steps: DatedEntry[] = []
  for (const { seq, ...entry } of branch) {
    const { at } = entry
    if (entry.kind === 'result') results.set(entry.callId, entry)
    if (entry.kind === 'compaction')
      steps.push({ ...systemMessage(coded('told.summary', { summary: entry.summary })), at })
    if (entry.kind === 'message' && entry.content.some(isFilled)) {
      steps.push({ ...entry, from: undefined, skips: undefined, content: entry.content.filter(isFilled) })
    }
    if (entry.kind !== 'reply') continue
    // One message lies in several entries, and its first results may come between them.
    const id = entry.request?.messageId ?? String(seq)
    const reply: DatedEntry = replies.get(id) ?? {
      kind: 'reply',
      content: [],
      model: entry.model,
      stopReason: null,
      at,
    }
    if (!replies.has(id)) steps.push(reply)
    replies.set(id, reply)
    reply.content.push(
      ...entry.content.filter((block) => isFilled(block) && ['text', 'tool_use'].includes(block.type)),
    )
  }
  const used = new Set<string>()
  const history = steps.flatMap((step) => (step.kind === 'reply' ? withResults(step, results, used) : [step]))
  return [
    ...(history[0]?.kind === 'reply' ? [{ ...systemMessage(BEGINNING), at: history[0].at }] : []),
    ...history,
    systemMessage(HANDOVER),
  ]
}

/** The API wants each call's id to be plain, and to occur once. */
function withResults(
  reply: ReplyEntry & DatedEntry,
  results: Map<string, ResultEntry>,
  used: Set<string>,
): DatedEntry[] {
  const answers: ResultEntry[] = []
  const content = reply.content.map((block) => {
    if (block.type !== 'tool_use') return block
    const id = /^[\w-]+$/.test(block.id) && !used.has(block.id) ? block.id : `imported_${used.size}`
    used.add(id)
    const result = results.get(block.id) ?? { ...textResult(id, 'interrupted', NO_RESULT), at: reply.at }
    answers.push({ ...result, callId: id, content: result.content.filter(isFilled) })
    return { ...block, id }
  })
  const whole = { ...reply, content }
  return content.length === 0
    ? []
    : [{ ...whole, stopReason: callsOf(whole).length > 0 ? 'tool_use' : 'end_turn' }, ...answers]
}
