import type { Logger } from 'pino'
import { z } from 'zod'
import { codedOf, invalid, messageOf, TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { joined, word } from '#shared/language/coded'
import { METHODS, type CheckedParams, type Method, type Params, type Results } from '#shared/methods'
import type { Answered, RequestFrame, ServerFrame } from '#shared/protocol'
import { describeIssue } from '#shared/validation'
import type { Store } from '../store/store'
import type { Feed } from './feed'

export interface Caller {
  /** The session whose background commands it follows. */
  commandsOf: ReadonlySet<SessionId>
  followCommands: (id: SessionId) => void
  /** Aborts when the client goes away. */
  signal: AbortSignal
  transcripts: Set<AgentId>
  /** A peer is another machine's supervisor, and hears only of this one's own sessions. */
  followOverview: (as: { isPeer: boolean }) => void
  send: (frame: ServerFrame) => void
}

export interface Exchange<Result> {
  caller: Caller
  /** Runs a command's change, and records its result under the request's id in the same transaction. */
  commit: (change: () => Result) => Result
}

/** The handlers of the methods whose names start with `Prefix`, such as `agents` for `agents.stop`. */
export type Handlers<Prefix extends string = string> = {
  [M in Extract<Method, Prefix | `${Prefix}.${string}`>]: (
    params: CheckedParams<M>,
    exchange: Exchange<Results[M]>,
  ) => Results[M] | Promise<Results[M]>
}

interface RequestOf<M extends Method> {
  id: string
  method: M
  params: CheckedParams<M>
  machine?: string | null
  caller: Caller
}

export type CheckedRequest = { [M in Method]: RequestOf<M> }[Method]

/** Puts a request to one machine. */
export type Ask = <M extends Method>(method: M, params: Params<M>) => Promise<Results[M]>

function isMethod(name: string): name is Method {
  return Object.hasOwn(METHODS, name)
}

interface Dependencies {
  store: Store
  feed: Feed
  /** Takes over the requests that concern other machines. */
  gateway: { answer: (request: CheckedRequest, here: Ask) => Promise<Answered<unknown>> | undefined }
  log: Logger
}

/** Checks each request, makes a repeated command act only once, and answers it. */
export class Router {
  readonly #deps: Dependencies
  readonly #handlers: Handlers
  readonly #inFlight = new Map<string, Promise<unknown>>()

  constructor(deps: Dependencies, handlers: Handlers) {
    this.#deps = deps
    this.#handlers = handlers
  }

  get isBusy(): boolean {
    return this.#inFlight.size > 0
  }

  answer(frame: RequestFrame, caller: Caller): void {
    const succeed = (answer: Answered<unknown>): void => {
      // A client that follows the overview sees a command's effect no later than its answer.
      this.#deps.feed.flush()
      caller.send({ id: frame.id, ...answer })
    }
    const fail = (error: unknown): void => {
      const expected = error instanceof TreelineError
      if (!expected && !caller.signal.aborted)
        this.#deps.log.error({ err: error, method: frame.method }, 'a request failed')
      const { code, machine } = expected ? error : ({ code: 'internal', machine: undefined } as const)
      caller.send({
        id: frame.id,
        error: { code, message: messageOf(error), coded: codedOf(error), machine },
      })
    }
    try {
      const request = check(frame, caller)
      const here: Ask = async <M extends Method>(method: M, params: Params<M>) =>
        (await this.#handleOnce(check({ id: frame.id, method, params }, caller))) as Results[M]
      const elsewhere = this.#deps.gateway.answer(request, here)
      if (elsewhere) {
        elsewhere.then(succeed).catch(fail)
        return
      }
      // A snapshot is answered in the tick that took it, ahead of the events that follow it.
      const result = this.#handleOnce(request)
      if (result instanceof Promise) result.then((value: unknown) => succeed({ result: value })).catch(fail)
      else succeed({ result })
    } catch (error) {
      fail(error)
    }
  }

  #handleOnce(request: CheckedRequest): unknown {
    const { id, method } = request
    if (METHODS[method].kind === 'query') return this.#handle(request)
    const inFlight = this.#inFlight.get(id)
    if (inFlight) return inFlight
    const done = this.#deps.store.commands.find(id)
    if (done) return done.result
    const result = Promise.resolve(this.#handle(request)).finally(() => this.#inFlight.delete(id))
    this.#inFlight.set(id, result)
    return result
  }

  #handle<M extends Method>({ id, method, params, caller }: RequestOf<M>): unknown {
    const { store } = this.#deps
    const commit = (change: () => Results[M]): Results[M] =>
      store.transaction(() => {
        const result = change()
        store.commands.record(id, result)
        return result
      })
    return this.#handlers[method](params, { caller, commit })
  }
}

const onMachine = z.object({ machine: z.string().nullish() })

function check({ id, method, params }: RequestFrame, caller: Caller): CheckedRequest {
  if (!isMethod(method)) throw invalid('supervisor.unknownMethod', { method })
  const parse = <T>(schema: z.ZodType<T>): T => {
    const checked = schema.safeParse(params ?? {})
    if (checked.success) return checked.data
    const distinct = new Map(checked.error.issues.map(describeIssue).map((why) => [word(why), why]))
    throw new TreelineError('invalid', joined([...distinct.values()]))
  }
  return {
    id,
    method,
    caller,
    params: parse<unknown>(METHODS[method].params),
    ...parse(onMachine),
  } as CheckedRequest
}
