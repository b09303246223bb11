import { z } from 'zod'
import { imageBlockSchema as image, textBlockSchema as text } from '#shared/content-schema'
import type { Handoff } from '#shared/definitions'
import { word, type Coded } from '#shared/language/coded'
import { callsOf, systemMessage, textBlock, type HistoryEntry } from '#shared/transcript'
import type { Hooks } from '../hooks/hooks'
import { flatten, toMessages } from '../model/messages'
import { fieldOr, runCallback } from '../hooks/callbacks'

const call = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.record(z.string(), z.unknown()),
})
const plain = z.string().transform((written) => [textBlock(written)])
const result = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: z.union([plain, z.array(z.union([text, image]))]).default([]),
  is_error: z.boolean().optional(),
})

/** Messages as the API has them, which is what an inputFilter is given and prints. */
const messagesSchema = z.array(
  z.discriminatedUnion('role', [
    z.object({ role: z.literal('user'), content: z.union([plain, z.array(z.union([text, image, result]))]) }),
    z.object({ role: z.literal('assistant'), content: z.union([plain, z.array(z.union([text, call]))]) }),
  ]),
)

/** The history that the next agent sees, or undefined if it sees the whole one. */
export async function historyFor(
  hooks: Hooks,
  { options: { inputFilter, nestHistory }, origin }: { options: Handoff; origin: Coded },
  whole: HistoryEntry[],
  { note, payload }: { note: string; payload: object },
): Promise<HistoryEntry[] | undefined> {
  if (!inputFilter && !nestHistory) return undefined
  let history = whole
  if (inputFilter === 'removeAllTools') {
    history = withCalls(whole, () => false)
  } else if (inputFilter) {
    const callback = { command: inputFilter, option: 'inputFilter', origin }
    const input = { ...payload, history: toMessages(whole, whole.length) }
    const answer = await runCallback(hooks, callback, input)
    const checked = messagesSchema.safeParse(fieldOr(answer, 'history'))
    if (!checked.success)
      throw new Error(
        `The inputFilter callback of ${word(origin)} must print {"history": [messages]}.\n${z.prettifyError(checked.error)}`,
      )
    history = withoutUnpairedCalls(fromMessages(checked.data))
  }
  if (nestHistory)
    return [systemMessage(`The conversation so far, as text:\n\n${flatten(history)}\n\n${note}`)]
  const opening =
    history[0]?.kind === 'reply' ? [systemMessage('The start of this conversation is left out.')] : []
  return [...opening, ...history, systemMessage(note)]
}

function fromMessages(messages: z.infer<typeof messagesSchema>): HistoryEntry[] {
  return messages.flatMap((message): HistoryEntry[] =>
    message.role === 'assistant'
      ? [{ kind: 'reply', content: message.content, model: null, stopReason: null }]
      : message.content.map((block) =>
          block.type === 'tool_result'
            ? {
                kind: 'result',
                callId: block.tool_use_id,
                status: block.is_error ? 'error' : 'ok',
                content: block.content,
              }
            : { kind: 'message', origin: 'user', content: [block] },
        ),
  )
}

/** A filter may cut between a call and its result, which the API would refuse. The remaining half is dropped too. */
function withoutUnpairedCalls(history: HistoryEntry[]): HistoryEntry[] {
  const answered = new Set<string>()
  const counts = new Map<string, number>()
  let open: string[] = []
  for (const entry of history) {
    if (entry.kind === 'reply') open = callsOf(entry).map(({ id }) => id)
    if (entry.kind === 'result' && open.includes(entry.callId)) answered.add(entry.callId)
    for (const id of entry.kind === 'reply' ? open : entry.kind === 'result' ? [entry.callId] : [])
      counts.set(id, (counts.get(id) ?? 0) + 1)
  }
  return withCalls(history, (id) => answered.has(id) && counts.get(id) === 2)
}

function withCalls(history: HistoryEntry[], keeps: (callId: string) => boolean): HistoryEntry[] {
  return history.flatMap((entry): HistoryEntry[] => {
    if (entry.kind === 'message') return [entry]
    if (entry.kind === 'result') return keeps(entry.callId) ? [entry] : []
    const content = entry.content.filter(
      (block) => block.type === 'text' || (block.type === 'tool_use' && keeps(block.id)),
    )
    return content.length > 0 ? [{ ...entry, content }] : []
  })
}
