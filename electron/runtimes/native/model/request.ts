import { effortFor, type Model } from '#shared/models'
import type { SegmentEntry } from '#shared/transcript'
import type { Ticket } from '../host'
import type { RequestBody } from './exchange'
import type { Message } from './messages'

const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const

/**
 * The body of an agent's request. Its four cache marks serve, in order: every agent of this type, those in
 * this session, the previous request (which a long turn would push out of the API's reach), and the next.
 */
export function buildRequest(
  { system, tools }: SegmentEntry,
  messages: readonly Message[],
  { modelId, model, effort }: Ticket,
): RequestBody {
  const marked = messages.filter(({ role }) => role === 'user').slice(-2)
  const level = effortFor(model, effort)
  return {
    model: modelId,
    max_tokens: model.maxOutputTokens,
    system: system.map((text, index) => ({
      type: 'text',
      text,
      ...((index === 0 || index === system.length - 1) && CACHE_MARK),
    })),
    ...(tools.length > 0 && { tools }),
    messages: messages.map((message) => (marked.includes(message) ? withCacheMark(message) : message)),
    ...thinkingOf(model),
    ...(level && { output_config: { effort: level } }),
  }
}

function thinkingOf({ adaptive, thinkingBudget, maxOutputTokens }: Model): Pick<RequestBody, 'thinking'> {
  if (adaptive) return { thinking: { type: 'adaptive', display: 'summarized' } }
  return thinkingBudget && thinkingBudget < maxOutputTokens
    ? { thinking: { type: 'enabled', budget_tokens: thinkingBudget } }
    : {}
}

function withCacheMark({ role, content }: Message): Message {
  return {
    role,
    content: content.map((block, index) =>
      index === content.length - 1 ? { ...block, ...CACHE_MARK } : block,
    ),
  }
}
