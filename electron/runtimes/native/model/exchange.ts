import type Anthropic from '@anthropic-ai/sdk'
import type { Fault } from '#shared/faults'
import type { EntryBody } from '#shared/transcript'
import { networkOf } from '../../../platform/network'
import type { AgentRun } from '../agent-run'
import type { RequestOptions, Ticket } from '../host'
import { Answer, BrokenStream } from './answer'
import { clientFor, connectionOf } from './client'
import { DeltaBatcher } from './delta-batcher'
import { describeFailure, faultOf, finalError, isFromApi } from './failures'
import { SleepWatch } from './sleep-watch'

export type RequestBody = Omit<Anthropic.MessageCreateParamsStreaming, 'stream'>

interface Exchange<T> {
  wish: RequestOptions
  build: (ticket: Ticket) => RequestBody
  /** What to make of the answer. Its entries commit together with its cost. */
  settle: (answer: Answer, ticket: Ticket) => T
  /** Called when a response has begun. */
  onResponse?: () => void
}

/** One answer from the model: streamed, paid for, and asked for again after any fault. */
export async function exchange<T extends { entries: EntryBody[] }>(
  agent: AgentRun,
  request: Exchange<T>,
): Promise<T> {
  const { host, session, signal } = agent
  for (let isRetry = false; ; isRetry = true) {
    const network = JSON.stringify(networkOf(connectionOf(session.facts, session.profile.env).env))
    const ticket = await host.beginRequest({ ...request.wish, network })
    const answer = new Answer()
    let settled: T | undefined
    let failure: unknown
    const watch = new SleepWatch(signal)
    try {
      await stream(agent, request, ticket, answer, watch, isRetry)
      settled = request.settle(answer, ticket)
    } catch (error) {
      failure = watch.hasGivenUp ? new BrokenStream('the connection was lost in sleep') : error
    }
    watch.end()
    const fault = settled || signal.aborted ? undefined : faultFor(request.wish, failure)
    await host.endRequest(ticket.id, { usage: answer.usage, entries: settled?.entries ?? [], fault })
    signal.throwIfAborted()
    if (settled) return settled
    if (!fault) throw finalError(failure, ticket)
  }
}

/** A key may lack the classifier's model and still serve the agent, which then asks the user instead. */
function faultFor({ side, model }: RequestOptions, failure: unknown): Fault | undefined {
  const fault = faultOf(failure)
  return side && model && fault?.cause === 'forbidden' ? undefined : fault
}

/** An exchange outside the agent's conversation, which leaves nothing in its transcript. */
export async function sideRequest(
  agent: AgentRun,
  wish: RequestOptions,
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
  { host, session }: AgentRun,
  { wish, build, onResponse }: Exchange<unknown>,
  ticket: Ticket,
  answer: Answer,
  watch: SleepWatch,
  isRetry: boolean,
): Promise<void> {
  const { signal } = watch
  // The user may have mended a proxy or a header in a settings file meanwhile.
  if (isRetry) await session.refreshSettings()
  const client = clientFor(ticket, connectionOf(session.facts, session.profile.env))
  const request = client.messages.create({ ...build(ticket), stream: true }, { signal })
  const { data: events, response } = await request.withResponse()
  const deltas = wish.side ? undefined : new DeltaBatcher(host)
  try {
    for await (const event of events) {
      watch.heard()
      answer.take(event)
      if (event.type === 'message_start') onResponse?.()
      if (event.type === 'message_start' && isRetry) await host.responded(ticket.id)
      if (event.type === 'content_block_delta') deltas?.add(event.delta)
    }
  } catch (error) {
    throw isFromApi(error) ? error : new BrokenStream(describeFailure(error))
  } finally {
    deltas?.discard()
  }
  if (!answer.tokens && !response.headers.get('content-type')?.includes('event-stream')) {
    throw new Error('the answer is not from a Messages API: check ANTHROPIC_BASE_URL')
  }
  answer.finish()
}
