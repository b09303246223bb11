import type Anthropic from '@anthropic-ai/sdk'
import type { EntryBody } from '#shared/transcript'
import type { Tokens } from '#shared/usage'
import type { Agent } from '../agent'
import type { RequestWish, Ticket } from '../host'
import { clientFor } from './client'
import { DeltaBatcher } from './delta-batcher'
import { ContextOverflow, explainFailure, isOverflow, retryDelay, waitingReason } from './failures'

interface Exchange<T> {
  wish: RequestWish
  build: (ticket: Ticket) => Anthropic.MessageStreamParams
  /** What to make of the answer. Its entries commit together with its cost. */
  settle: (message: Anthropic.Message, ticket: Ticket) => T
  /** Called when a response has begun. */
  onResponse?: () => void
}

export function tokensOf(usage: Anthropic.Usage): Tokens {
  return {
    inputTokens: usage.input_tokens,
    outputTokens: usage.output_tokens,
    cacheReadTokens: usage.cache_read_input_tokens ?? 0,
    cacheWriteTokens: usage.cache_creation_input_tokens ?? 0,
  }
}

/** One answer from the model: streamed, paid for, and tried again through failures that may pass. */
export async function exchange<T extends { entries: EntryBody[] }>(
  { host, signal }: Agent,
  { wish, build, settle, onResponse }: Exchange<T>,
): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    const ticket = await host.beginRequest(wish)
    const deltas = new DeltaBatcher(host)
    let usage: Anthropic.Usage | undefined
    let settled: T | undefined
    let failure: unknown
    try {
      const stream = clientFor(ticket).messages.stream(build(ticket), { signal })
      stream.on('streamEvent', (_event, snapshot) => (usage = snapshot.usage))
      if (onResponse) stream.once('streamEvent', onResponse)
      if (!wish.side) stream.on('text', deltas.addText).on('thinking', deltas.addThinking)
      settled = settle(await stream.finalMessage(), ticket)
    } catch (error) {
      failure = error
    }
    deltas.discard()
    await host.endRequest(ticket.id, {
      tokens: usage ? tokensOf(usage) : null,
      webSearches: usage?.server_tool_use?.web_search_requests,
      entries: settled?.entries ?? [],
    })
    signal.throwIfAborted()
    if (settled) return settled

    if (isOverflow(failure)) throw new ContextOverflow()
    const delay = retryDelay(failure, attempts)
    if (delay === undefined) throw new Error(explainFailure(failure, ticket))
    await host.backOff(delay, `${waitingReason(failure)}, trying again in ${Math.ceil(delay / 1000)} s`)
  }
}
