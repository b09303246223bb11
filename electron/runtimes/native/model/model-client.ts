import { addAbortListener } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type Anthropic from '@anthropic-ai/sdk'
import { conflict } from '#shared/errors'
import type { Fault } from '#shared/faults'
import { coded } from '#shared/language/coded'
import type { Draft, EntryBody } from '#shared/transcript'
import { AnswerTooLarge, networkOf } from '../../../platform/network'
import type { NativeHost, RequestOptions, RequestReport, Ticket } from '../../native-host'
import type { LiveSession } from '../live-session'
import { ModelResponse, BrokenStream } from './response'
import { clientFor, connectionOf, type Connection } from './connection'
import { encodeRequest, HistoryEncoder } from './encoding'
import { detailOf, faultOf, finalError, isFromApi } from './failures'
import type { RequestBody } from './messages'

const CLOCK_CHECK_MS = 3000
/** A timer that fires this late has been through a sleep, and not just a busy moment. */
const SLEEP_MS = 30_000

/** A ticket that came with the answer to something else, and what it was given for. */
export interface Reservation {
  ticket: Ticket
  options: RequestOptions
}

/** The request was not made, since the agent has a message to read first. */
export class MailWaiting extends Error {}

interface ModelRequest<T> {
  options: RequestOptions
  reservation?: Reservation
  /** It throws `MailWaiting` rather than leave a message out. */
  yieldsToMail?: boolean
  build: (ticket: Ticket) => Uint8Array
  /** What to make of the answer. Its entries commit together with its cost. */
  settle: (answer: ModelResponse, ticket: Ticket) => T
  /** Ends a request that has settled, in place of `endRequest`. */
  commit?: (ticketId: number, report: RequestReport) => Promise<void>
  /** Called when a response has begun. */
  onResponse?: () => void
}

type RequestHost = Pick<NativeHost, 'beginRequest' | 'responded' | 'showDraft' | 'endRequest'>

/** Makes one run's requests to the model. The supervisor decides when each may start, and records its cost. */
export class ModelClient {
  /** For the requests of the agent's own conversation. */
  readonly encoder = new HistoryEncoder()
  readonly #host: RequestHost
  readonly #session: LiveSession
  readonly #signal: AbortSignal

  constructor(host: RequestHost, session: LiveSession, signal: AbortSignal) {
    this.#host = host
    this.#session = session
    this.#signal = signal
  }

  /** Gets one answer, and retries for as long as the failure is not the request's own fault. */
  async request<T extends { entries: EntryBody[] }>(request: ModelRequest<T>): Promise<T> {
    for (let isRetry = false; ; isRetry = true) {
      const ticket = await this.#ticket(request.options, isRetry ? undefined : request.reservation)
      if (ticket.hasMail && request.yieldsToMail) {
        await this.giveBack(ticket)
        throw new MailWaiting()
      }
      const answer = new ModelResponse()
      let settled: T | undefined
      let failure: unknown
      const watch = new SleepWatch(this.#signal)
      try {
        await this.#stream(request, ticket, answer, watch, isRetry)
        settled = request.settle(answer, ticket)
      } catch (error) {
        failure = watch.hasGivenUp ? new BrokenStream('conflict', coded('network.slept')) : error
      }
      watch.end()
      const fault = settled || this.#signal.aborted ? undefined : faultFor(request.options, failure)
      const report = { usage: answer.usage, entries: settled?.entries ?? [], fault }
      await ((settled && request.commit) ?? this.#host.endRequest)(ticket.id, report)
      this.#signal.throwIfAborted()
      if (settled) return settled
      if (!fault) throw finalError(failure, ticket)
    }
  }

  /** A request outside the agent's conversation, which leaves nothing in its transcript. */
  async sideRequest(options: RequestOptions, build: (ticket: Ticket) => RequestBody): Promise<ModelResponse> {
    const { answer } = await this.request({
      options: { ...options, side: true },
      build: (ticket) => encodeRequest(build(ticket)),
      settle: (answer) => ({ answer, entries: [] }),
    })
    return answer
  }

  /** The options that the supervisor needs for a ticket. */
  routed(options: RequestOptions): RequestOptions {
    const network = JSON.stringify(networkOf(this.#connection().env))
    return { ...options, network, fallbacks: this.#fallbacks(options) }
  }

  giveBack({ id }: Ticket): Promise<void> {
    return this.#host.endRequest(id, { usage: null, entries: [] })
  }

  async #ticket(wanted: RequestOptions, reservation: Reservation | undefined): Promise<Ticket> {
    const options = this.routed(wanted)
    if (reservation && isDeepStrictEqual(reservation.options, options)) return reservation.ticket
    if (reservation) await this.giveBack(reservation.ticket)
    return this.#host.beginRequest(options)
  }

  /** A side request that names its model, as the classifier's does, relies on that model. */
  #fallbacks({ side, model }: RequestOptions): string[] {
    const { context, profile } = this.#session
    const names = side && model ? [] : (context.options.fallbackModels ?? profile.fallbackModels ?? [])
    return names.flatMap((name) => this.#session.modelId(name) ?? [])
  }

  #connection(): Connection {
    return connectionOf(this.#session.context, this.#session.profile.env)
  }

  async #stream(
    { options, build, onResponse }: ModelRequest<unknown>,
    ticket: Ticket,
    answer: ModelResponse,
    watch: SleepWatch,
    isRetry: boolean,
  ): Promise<void> {
    // The user may have fixed a proxy or a header in a settings file meanwhile.
    if (isRetry) await this.#session.refreshSettings()
    const { data: events, response } = await clientFor(ticket, this.#connection())
      .post<AsyncIterable<Anthropic.RawMessageStreamEvent>>('/v1/messages', {
        body: build(ticket),
        headers: { 'content-type': 'application/json' },
        stream: true,
        signal: watch.signal,
      })
      .withResponse()
    try {
      for await (const event of events) {
        watch.heard()
        answer.take(event)
        if (event.type === 'message_start') onResponse?.()
        if (event.type === 'message_start' && isRetry) await this.#host.responded(ticket.id)
        const draft = !options.side && event.type === 'content_block_delta' && draftOf(event.delta)
        if (draft) this.#host.showDraft(draft)
      }
    } catch (error) {
      throw isFromApi(error) || error instanceof AnswerTooLarge
        ? error
        : new BrokenStream('conflict', detailOf(error))
    } finally {
      // The reply is about to be committed, or is lost. Either way the rest of its draft is of no use.
      if (!options.side) this.#host.showDraft(null)
    }
    if (!answer.tokens && !response.headers.get('content-type')?.includes('event-stream')) {
      throw conflict('network.notApi')
    }
    answer.finish()
  }
}

/** A key may lack the classifier's model and still serve the agent, which then asks the user instead. */
function faultFor({ side, model }: RequestOptions, failure: unknown): Fault | undefined {
  const fault = faultOf(failure)
  return side && model && fault?.cause === 'forbidden' ? undefined : fault
}

function draftOf(delta: Anthropic.RawContentBlockDelta): Draft | undefined {
  if (delta.type === 'text_delta') return { thinking: '', text: delta.text }
  return delta.type === 'thinking_delta' ? { thinking: delta.thinking, text: '' } : undefined
}

/**
 * Gives up on a request that stays silent after the computer has slept. Its socket is dead, but nothing says
 * so, and the SDK would wait five more minutes.
 */
class SleepWatch {
  hasGivenUp = false
  readonly #controller = new AbortController()
  /** Also aborts with the run. */
  readonly signal = this.#controller.signal
  readonly #listener: Disposable
  readonly #timer: NodeJS.Timeout
  #hasJustWoken = false

  constructor(run: AbortSignal) {
    this.#listener = addAbortListener(run, () => this.#controller.abort())
    let lastCheck = Date.now()
    this.#timer = setInterval(() => {
      this.hasGivenUp ||= this.#hasJustWoken
      if (this.hasGivenUp) this.#controller.abort()
      this.#hasJustWoken = Date.now() - lastCheck > SLEEP_MS
      lastCheck = Date.now()
    }, CLOCK_CHECK_MS)
  }

  heard(): void {
    this.#hasJustWoken = false
  }

  end(): void {
    clearInterval(this.#timer)
    this.#listener[Symbol.dispose]()
  }
}
