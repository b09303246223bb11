import type { SegmentEntry } from '#shared/transcript'
import type { Ticket } from '../host'
import type { RequestBody } from './exchange'
import type { Message } from './messages'

const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const

/** Enough for nearly every reply. Thinking counts too, so the two highest efforts get the model's own limit. */
const USUAL_MAX_TOKENS = 32_000

/**
 * The body of an agent's request. Its four cache marks serve, in order: every agent of this type, those in
 * this session, the previous request (which a long turn would push out of the API's reach), and the next.
 */
export function buildRequest(
  { system, tools }: SegmentEntry,
  messages: readonly Message[],
  { modelId, model, effort }: Ticket,
  wantsMoreRoom: boolean,
): RequestBody {
  const marked = messages.filter(({ role }) => role === 'user').slice(-2)
  const needsRoom = wantsMoreRoom || effort === 'xhigh' || effort === 'max'
  return {
    model: modelId,
    max_tokens: needsRoom ? model.maxOutputTokens : Math.min(USUAL_MAX_TOKENS, model.maxOutputTokens),
    system: system.map((text, index) => ({
      type: 'text',
      text,
      ...((index === 0 || index === system.length - 1) && CACHE_MARK),
    })),
    ...(tools.length > 0 && { tools }),
    messages: messages.map((message) => (marked.includes(message) ? withCacheMark(message) : message)),
    ...(model.adaptive && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(model.adaptive && effort && { output_config: { effort } }),
  }
}

function withCacheMark({ role, content }: Message): Message {
  return {
    role,
    content: content.map((block, index) =>
      index === content.length - 1 ? { ...block, ...CACHE_MARK } : block,
    ),
  }
}
