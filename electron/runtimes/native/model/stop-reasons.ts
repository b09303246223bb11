import { z } from 'zod'
import { coded, type Coded } from '#shared/language/coded'
import {
  callsOf,
  notice,
  systemMessage,
  textBlock,
  textOf,
  textResult,
  type EntryBody,
  type ReplyBlock,
  type ReplyEntry,
} from '#shared/transcript'
import type { ModelResponse } from './response'
import { isBlank, isThinking } from './messages'

/** How many unusable replies in a row are followed by another request. */
const MAX_INVALID_REPLIES = 3

const MALFORMED = coded('failure.malformedCalls')

const TOO_LONG = coded('failure.tooLong')

const CUT_CALL =
  'Not run: the input of a call in this reply was cut off, or is not valid JSON. Make the call again.'

const validCalls = z.array(
  z.object({ id: z.string().min(1), name: z.string(), input: z.record(z.string(), z.unknown()) }),
)

export interface Interpretation {
  entries: EntryBody[]
  /** The reply was of no use, but the next may be. */
  isInvalid?: boolean
  /** The context ran out, and the reply was discarded. */
  overflowed?: boolean
  /** Why the agent cannot go on. */
  failure?: Coded
}

/** What to commit for a reply. Its calls are left open to run only if it ended normally. */
export function interpret(answer: ModelResponse, model: string, invalidReplies: number): Interpretation {
  const { id: messageId, stopReason, tokens } = answer
  const reply: ReplyEntry = {
    kind: 'reply',
    content: withoutCutThinking(answer.content as ReplyBlock[]),
    model,
    stopReason,
    request: tokens ? { messageId, tokens } : undefined,
  }
  const invalidReply = (entries: EntryBody[], failure: Coded): Interpretation =>
    invalidReplies < MAX_INVALID_REPLIES ? { entries, isInvalid: true } : { entries, failure }

  switch (stopReason) {
    case 'end_turn':
    case 'stop_sequence':
    case 'tool_use':
      if (answer.hasCutCall) return invalidReply(withoutRunning(reply, CUT_CALL), MALFORMED)
      if (!hasValidCalls(reply)) {
        return invalidReply([notice('warning', coded('reply.malformed'))], MALFORMED)
      }
      if (!isEmpty(reply)) return { entries: [reply] }
      // The same request would get the same empty reply, so the model is nudged once.
      return invalidReplies === 0
        ? {
            entries: [systemMessage(coded('told.emptyReply'))],
            isInvalid: true,
          }
        : { entries: [{ ...reply, content: [textBlock('(The model gave no answer.)')] }] }
    case 'pause_turn':
    case 'compaction':
      return {
        entries: answer.hasCutCall ? withoutRunning(reply, 'Not run: its input was cut off.') : [reply],
      }
    case 'max_tokens':
      return invalidReply(afterCutOff(reply), TOO_LONG)
    case 'schema_enforcement_failed':
      return invalidReply([notice('warning', coded('reply.offSchema'))], coded('failure.offSchema'))
    case 'refusal': {
      const { category, explanation } = answer.stopDetails ?? {}
      const why = [category, explanation].filter(Boolean).join(': ')
      return {
        entries: [],
        failure: why ? coded('failure.refusedBecause', { why }) : coded('failure.refused'),
      }
    }
    case 'model_context_window_exceeded':
      return { entries: [], overflowed: true }
    default:
      return {
        entries: withoutRunning(reply, 'Not run: the reply ended unexpectedly.'),
        failure: coded('failure.unknownStop', { reason: String(stopReason) }),
      }
  }
}

/** Even a whole call may have depended on the ones that were to follow, so none runs. */
function afterCutOff(reply: ReplyEntry): EntryBody[] {
  if (callsOf(reply).length > 0) {
    return withoutRunning(
      reply,
      'Not run: your reply was cut off at the output limit. Make the call again, in smaller pieces if it is long.',
    )
  }
  return [...(isEmpty(reply) ? [] : [reply]), systemMessage(coded('told.cutOff'))]
}

function withoutRunning(reply: ReplyEntry, why: string): EntryBody[] {
  return isEmpty(reply) ? [] : [reply, ...callsOf(reply).map(({ id }) => textResult(id, 'error', why))]
}

/** The API rejects a thinking block that has no signature, or that ends its message. */
function withoutCutThinking(content: ReplyBlock[]): ReplyBlock[] {
  const end = content.findLastIndex((block) => !isThinking(block) && !isBlank(block)) + 1
  return content.slice(0, end).filter((block) => block.type !== 'thinking' || Boolean(block.signature))
}

/** The API guarantees this, but a gateway to another model may not. */
function hasValidCalls(reply: ReplyEntry): boolean {
  const calls = callsOf(reply)
  return validCalls.safeParse(calls).success && new Set(calls.map(({ id }) => id)).size === calls.length
}

function isEmpty(reply: ReplyEntry): boolean {
  return callsOf(reply).length === 0 && textOf(reply.content).trim() === ''
}
