import type Anthropic from '@anthropic-ai/sdk'
import type { EntryBody } from '#shared/transcript'
import type { Agent } from '../agent'
import type { RequestWish, Ticket } from '../host'
import { Answer, BrokenStream } from './answer'
import { clientFor } from './client'
import { DeltaBatcher } from './delta-batcher'
import {
  ContextOverflow,
  describeFailure,
  explainFailure,
  isApiError,
  isOverflow,
  retryDelay,
  waitingReason,
} from './failures'

export type RequestBody = Omit<Anthropic.MessageCreateParamsStreaming, 'stream'>

interface Exchange<T> {
  wish: RequestWish
  build: (ticket: Ticket) => RequestBody
  /** What to make of the answer. Its entries commit together with its cost. */
  settle: (answer: Answer, ticket: Ticket) => T
  /** Called when a response has begun. */
  onResponse?: () => void
}

/** One answer from the model: streamed, paid for, and tried again through failures that may pass. */
export async function exchange<T extends { entries: EntryBody[] }>(
  agent: Agent,
  request: Exchange<T>,
): Promise<T> {
  const { host, signal } = agent
  for (let attempts = 1; ; attempts++) {
    const ticket = await host.beginRequest(request.wish)
    const answer = new Answer()
    let settled: T | undefined
    let failure: unknown
    try {
      await stream(agent, request, ticket, answer)
      settled = request.settle(answer, ticket)
    } catch (error) {
      failure = error
    }
    const { tokens, webSearches } = answer
    await host.endRequest(ticket.id, { tokens, webSearches, entries: settled?.entries ?? [] })
    signal.throwIfAborted()
    if (settled) return settled

    if (isOverflow(failure)) throw new ContextOverflow()
    const delay = retryDelay(failure, attempts)
    if (delay === undefined) throw new Error(explainFailure(failure, ticket))
    await host.backOff(delay, `${waitingReason(failure)}, trying again in ${Math.ceil(delay / 1000)} s`)
  }
}

/** An exchange outside the agent's conversation, which leaves nothing in its transcript. */
export async function askAside(
  agent: Agent,
  wish: RequestWish,
  build: Exchange<unknown>['build'],
): Promise<Answer> {
  const { answer } = await exchange(agent, {
    wish: { ...wish, side: true },
    build,
    settle: (whole) => ({ answer: whole, entries: [] }),
  })
  return answer
}

async function stream(
  { host, signal }: Agent,
  { wish, build, onResponse }: Exchange<unknown>,
  ticket: Ticket,
  answer: Answer,
): Promise<void> {
  const request = clientFor(ticket).messages.create({ ...build(ticket), stream: true }, { signal })
  const { data: events, response } = await request.withResponse()
  const deltas = wish.side ? undefined : new DeltaBatcher(host)
  try {
    for await (const event of events) {
      answer.take(event)
      if (event.type === 'message_start') onResponse?.()
      if (event.type === 'content_block_delta') deltas?.add(event.delta)
    }
  } catch (error) {
    throw isApiError(error) ? error : new BrokenStream(describeFailure(error))
  } finally {
    deltas?.discard()
  }
  if (!answer.tokens && !response.headers.get('content-type')?.includes('event-stream')) {
    throw new Error('the answer is not from a Messages API: check ANTHROPIC_BASE_URL')
  }
  answer.finish()
}
