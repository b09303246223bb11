import type Anthropic from '@anthropic-ai/sdk'
import type { Fault } from '#shared/faults'
import type { Draft, EntryBody } from '#shared/transcript'
import { networkOf } from '../../../platform/network'
import type { AgentRun } from '../agent-run'
import type { NativeHost, RequestOptions, Ticket } from '../../native-host'
import { Answer, BrokenStream } from './answer'
import { clientFor, connectionOf } from './client'
import { describeFailure, faultOf, finalError, isFromApi } from './failures'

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

const BATCH_MS = 40

/** Passes streamed text on a few times a second rather than a token at a time. */
export class DeltaBatcher {
  readonly #host: NativeHost
  #pending: Draft = { thinking: '', text: '' }
  #timer: NodeJS.Timeout | undefined

  constructor(host: NativeHost) {
    this.#host = host
  }

  add(delta: Anthropic.RawContentBlockDelta): void {
    if (delta.type === 'text_delta') this.#add('text', delta.text)
    if (delta.type === 'thinking_delta') this.#add('thinking', delta.thinking)
  }

  /** The whole reply is about to be committed, or is lost. Either way the rest of its draft is of no use. */
  discard(): void {
    clearTimeout(this.#timer)
  }

  #add(part: keyof Draft, text: string): void {
    this.#pending[part] += text
    this.#timer ??= setTimeout(() => {
      // It fails only for a run that was stopped, which the request itself is about to find out.
      this.#host.stream(this.#pending).catch(() => undefined)
      this.#pending = { thinking: '', text: '' }
      this.#timer = undefined
    }, BATCH_MS)
  }
}

const TICK_MS = 3000
/** A timer that is this late by the clock has been through a sleep, and not just a busy moment. */
const SLEEP_MS = 30_000

/**
 * Gives up on a request that stays silent after the computer has slept. Its socket is dead, but nothing says
 * so, and the SDK would wait five more minutes.
 */
export class SleepWatch {
  hasGivenUp = false
  readonly #controller = new AbortController()
  /** Also aborts with the run. */
  readonly signal = this.#controller.signal
  readonly #run: AbortSignal
  readonly #timer: NodeJS.Timeout
  #lastTick = Date.now()
  #isInDoubt = false

  constructor(run: AbortSignal) {
    this.#run = run
    this.#timer = setInterval(this.#tick, TICK_MS)
    if (run.aborted) this.#abort()
    run.addEventListener('abort', this.#abort)
  }

  heard(): void {
    this.#isInDoubt = false
  }

  end(): void {
    clearInterval(this.#timer)
    this.#run.removeEventListener('abort', this.#abort)
  }

  readonly #abort = (): void => {
    this.#controller.abort()
  }

  readonly #tick = (): void => {
    if (this.#isInDoubt) {
      this.hasGivenUp = true
      this.#abort()
    }
    this.#isInDoubt = Date.now() - this.#lastTick > SLEEP_MS
    this.#lastTick = Date.now()
  }
}
