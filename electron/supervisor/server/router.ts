import type { Logger } from 'pino'

import { codedOf, invalid, messageOf, TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { joined, word } from '#shared/language/coded'
import { METHODS, type CheckedParams, type Method, type Results } from '#shared/methods'
import type { RequestFrame, ServerFrame } from '#shared/protocol'
import { describeIssue } from '#shared/validation'
import type { Store } from '../store/store'
import type { Feed } from './feed'

export interface Caller {
  /** The session whose background commands it follows. */
  commandsOf?: SessionId
  /** Aborts when the client goes away. */
  signal: AbortSignal
  transcripts: Set<AgentId>
  followOverview: () => void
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

function isMethod(name: string): name is Method {
  return Object.hasOwn(METHODS, name)
}

interface Dependencies {
  store: Store
  feed: Feed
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

  answer(request: RequestFrame, caller: Caller): void {
    const succeed = (result: unknown): void => {
      // A client that follows the overview sees a command's effect no later than its answer.
      this.#deps.feed.flush()
      caller.send({ id: request.id, result })
    }
    const fail = (error: unknown): void => {
      const expected = error instanceof TreelineError
      if (!expected && !caller.signal.aborted)
        this.#deps.log.error({ err: error, method: request.method }, 'a request failed')
      caller.send({
        id: request.id,
        error: { code: expected ? error.code : 'internal', message: messageOf(error), coded: codedOf(error) },
      })
    }
    try {
      // A snapshot is answered in the tick that took it, ahead of the events that follow it.
      const result = this.#route(request, caller)
      if (result instanceof Promise) result.then(succeed).catch(fail)
      else succeed(result)
    } catch (error) {
      fail(error)
    }
  }

  #route({ id, method, params }: RequestFrame, caller: Caller): unknown {
    if (!isMethod(method)) throw invalid('supervisor.unknownMethod', { method })
    if (METHODS[method].kind === 'query') return this.#handle(id, method, params, caller)
    const inFlight = this.#inFlight.get(id)
    if (inFlight) return inFlight
    const done = this.#deps.store.commands.find(id)
    if (done) return done.result
    const result = Promise.resolve(this.#handle(id, method, params, caller)).finally(() =>
      this.#inFlight.delete(id),
    )
    this.#inFlight.set(id, result)
    return result
  }

  #handle<M extends Method>(
    id: string,
    method: M,
    params: unknown,
    caller: Caller,
  ): Results[M] | Promise<Results[M]> {
    const { store } = this.#deps
    const checked = METHODS[method].params.safeParse(params ?? {})
    if (!checked.success) {
      const distinct = new Map(checked.error.issues.map(describeIssue).map((why) => [word(why), why]))
      throw new TreelineError('invalid', joined([...distinct.values()]))
    }
    const commit = (change: () => Results[M]): Results[M] =>
      store.transaction(() => {
        const result = change()
        store.commands.record(id, result)
        return result
      })
    return this.#handlers[method](checked.data as CheckedParams<M>, { caller, commit })
  }
}
