import type { Fault, PassingFault, Retry } from '#shared/faults'
import type { AgentId } from '#shared/ids'
import type { Endpoint, RequestReport } from '../../engine/host'
import type { Store } from '../../store/store'
import type { Hold, Run, Runs } from '../agents/runs'
import type { Credentials } from '../credentials'
import { Outage, type Pass } from './outage'

/** An address that has never answered is more often mistyped than down. */
const MAX_TRIES_OF_NEW_ADDRESS = 5
const MAX_BILLED_BREAKS = 10

/** What the API limits, and so what fails together: one account's use of one model at one address. */
export interface Route extends Endpoint {
  modelId: string
}

interface Dependencies {
  store: Store
  runs: Runs
  credentials: Credentials
}

/** Holds requests back from a route that is failing, in every session at once. */
export class BackOff {
  readonly #deps: Dependencies
  readonly #outages = new Map<string, Outage>()
  /** A server's error or a broken stream may be one request's own, until another agent meets one too. */
  readonly #suspects = new Map<string, AgentId>()
  readonly #ownOutages = new WeakMap<Run, Outage>()
  readonly #billedBreaks = new WeakMap<Run, number>()
  readonly #answered = new Set<Endpoint['baseUrl']>()
  readonly #waiting = new Map<AgentId, Set<AbortController>>()

  constructor(deps: Dependencies) {
    this.#deps = deps
    // Another model or another key is another route, which may be open.
    deps.store.on('change', ({ agentId }) => {
      if (agentId) this.#rouse(agentId)
    })
    deps.credentials.on('change', () => {
      for (const agentId of this.#waiting.keys()) this.#rouse(agentId)
    })
  }

  admits(run: Run, route: Route, pass: Pass | undefined): boolean {
    return this.#outageFor(run, route)?.honours(pass) ?? true
  }

  /** Waits for the run's turn. It gives no pass if something has changed that calls for a new look. */
  async wait(run: Run, route: Route): Promise<Pass | undefined> {
    const outage = this.#outageFor(run, route)
    if (!outage) return undefined
    const { runs } = this.#deps
    const { id, sessionId } = run.agent
    const roused = new AbortController()
    const waiting = this.#waiting.get(id) ?? new Set()
    this.#waiting.set(id, waiting.add(roused))
    const show = (): void => {
      runs.setHold(run, holdFor(outage.retry))
    }
    outage.on('change', show)
    try {
      const turn = outage.enter(sessionId, AbortSignal.any([run.signal, roused.signal]))
      return await runs.holding(run, holdFor(outage.retry), turn)
    } catch {
      run.signal.throwIfAborted()
      return undefined
    } finally {
      outage.off('change', show)
      waiting.delete(roused)
      if (waiting.size === 0) this.#waiting.delete(id)
    }
  }

  /** Learns from how a request ended. Gives its fault, which no longer passes if waiting has proved futile. */
  record(run: Run, route: Route, pass: Pass | undefined, report: RequestReport): Fault | undefined {
    const { fault, usage } = report
    if (usage || (fault && fault.cause !== 'unreachable')) this.#answered.add(route.baseUrl)
    if (!fault && usage && !run.signal.aborted) this.#succeeded(run, route, pass)
    if (!fault?.passes) return fault
    const lasting = this.#asLasting(run, route, fault, usage !== null)
    if (!lasting) this.#failed(run, route, pass, fault)
    return lasting ?? fault
  }

  #succeeded(run: Run, route: Route, pass: Pass | undefined): void {
    this.#ownOutages.delete(run)
    this.#billedBreaks.delete(run)
    if (this.#outages.size + this.#suspects.size === 0) return
    const key = keyOf(route)
    const outage = this.#outages.get(key)
    this.#suspects.delete(key)
    outage?.succeeded(pass)
    pass?.release()
    if (outage?.isOver) this.#outages.delete(key)
  }

  #failed(run: Run, route: Route, pass: Pass | undefined, fault: PassingFault): void {
    const key = keyOf(route)
    const suspect = this.#suspects.get(key) ?? run.agent.id
    const isOwn = mayBeOwn(fault) && !fault.retryAfterMs && suspect === run.agent.id
    this.#suspects.set(key, suspect)
    const outage = this.#outages.get(key) ?? (isOwn ? this.#ownOutages.get(run) : undefined)
    if (outage) outage.failed(fault, pass)
    else if (isOwn) this.#ownOutages.set(run, new Outage(fault))
    else this.#outages.set(key, new Outage(fault))
  }

  #asLasting(run: Run, route: Route, fault: PassingFault, isBilled: boolean): Fault | undefined {
    const { cause, detail } = fault
    if (cause === 'unreachable' && this.#isBadAddress(run, route)) {
      const host = URL.parse(route.baseUrl ?? '')?.host
      return { passes: false, cause: 'bad-address', detail: host ? `${host}: ${detail}` : detail }
    }
    if (!isBilled || !mayBeOwn(fault)) return undefined
    const breaks = (this.#billedBreaks.get(run) ?? 0) + 1
    this.#billedBreaks.set(run, breaks % MAX_BILLED_BREAKS)
    return breaks === MAX_BILLED_BREAKS ? { passes: false, cause: 'keeps-breaking', detail } : undefined
  }

  #isBadAddress(run: Run, route: Route): boolean {
    const tries = (this.#outages.get(keyOf(route))?.failures ?? 0) + 1
    if (route.baseUrl === null || tries < MAX_TRIES_OF_NEW_ADDRESS) return false
    const agents = this.#deps.store.agents.inSession(run.agent.sessionId)
    return !this.#answered.has(route.baseUrl) && agents.every(({ usage }) => usage.outputTokens === 0)
  }

  #outageFor(run: Run, route: Route): Outage | undefined {
    return (this.#outages.size > 0 ? this.#outages.get(keyOf(route)) : undefined) ?? this.#ownOutages.get(run)
  }

  #rouse(agentId: AgentId): void {
    for (const controller of this.#waiting.get(agentId) ?? []) controller.abort()
  }
}

function keyOf({ baseUrl, apiKey, modelId }: Route): string {
  return `${baseUrl ?? ''} ${apiKey} ${modelId}`
}

function mayBeOwn({ cause }: PassingFault): boolean {
  return cause === 'server-error' || cause === 'broken-stream'
}

function holdFor(retry: Retry): Hold {
  return { state: 'waiting', doing: { kind: 'backing-off', ...retry } }
}
