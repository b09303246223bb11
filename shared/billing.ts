import { z } from 'zod'
import type { Billed } from './models'
import { allTokens, type Tokens } from './usage'
import { lenient } from './validation'

const count = z.preprocess(Number, z.int().nonnegative()).catch(0)
const text = lenient(z.string())

const counts = {
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
  cache_creation: lenient(z.object({ ephemeral_5m_input_tokens: count, ephemeral_1h_input_tokens: count })),
}

/** A message's `usage`, from the API or a transcript. Gateways and older versions leave out any part of it. */
export const apiUsageSchema = z.object({
  ...counts,
  server_tool_use: lenient(z.object({ web_search_requests: count })),
  speed: text,
  inference_geo: text,
  iterations: lenient(z.array(z.object({ ...counts, type: text, model: text }))),
})
export type ApiUsage = z.infer<typeof apiUsageSchema>
type Counts = Pick<ApiUsage, keyof typeof counts>

/** What one model was paid for in a request. */
export interface BilledPart extends Required<Billed> {
  model: string
}

export function tokensOf(usage: Counts): Tokens {
  const { ephemeral_5m_input_tokens: short = 0, ephemeral_1h_input_tokens: long = 0 } =
    usage.cache_creation ?? {}
  return {
    inputTokens: usage.input_tokens,
    outputTokens: usage.output_tokens,
    cacheReadTokens: usage.cache_read_input_tokens,
    cacheWriteTokens: Math.max(usage.cache_creation_input_tokens, short + long),
  }
}

/** The reverse of `tokensOf`, for what reads Claude Code's shapes. */
export function apiCountsOf(tokens: Tokens): Omit<Counts, 'cache_creation'> {
  return {
    input_tokens: tokens.inputTokens,
    output_tokens: tokens.outputTokens,
    cache_read_input_tokens: tokens.cacheReadTokens,
    cache_creation_input_tokens: tokens.cacheWriteTokens,
  }
}

/**
 * The answer first, then the iterations that the top-level counts leave out: a compaction, an advisor, or an
 * attempt by another model.
 */
export function billedParts(usage: ApiUsage, model: string): BilledPart[] {
  const iterations = usage.iterations ?? []
  const attempts = iterations.filter(({ type }) => type === 'message' || type === 'fallback_message')
  const answer = attempts.at(-1)
  const fallback = answer?.type === 'fallback_message' ? answer.model : undefined
  const inTopLevel = attempts.filter((attempt) => (attempt.model ?? model) === (answer?.model ?? model))
  const part = (counted: Counts, own: string | undefined): BilledPart => ({
    ...tokensOf(counted),
    model: own ?? model,
    cacheWrite1hTokens: counted.cache_creation?.ephemeral_1h_input_tokens ?? 0,
    webSearches: 0,
    // `speed` describes the model that answered.
    isFast: usage.speed === 'fast' && (counted === usage || own === undefined),
    isUsOnly: usage.inference_geo === 'us',
  })
  return [
    { ...part(usage, fallback), webSearches: usage.server_tool_use?.web_search_requests ?? 0 },
    ...iterations
      .filter((iteration) => iteration.type !== undefined && !inTopLevel.includes(iteration))
      .map((iteration) => part(iteration, iteration.model)),
  ]
}

/** Whether `a` counts more than `b`. A message's counts only grow as it streams. */
export function countsMore(a: readonly BilledPart[], b: readonly BilledPart[]): boolean {
  const size = (parts: readonly BilledPart[]): number =>
    parts.reduce((sum, part) => sum + allTokens(part) + part.cacheWrite1hTokens + part.webSearches, 0)
  return size(a) > size(b)
}
