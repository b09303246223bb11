import { WORKSPACE_HEADER } from '#shared/api-headers'
import type { Fault, PassingFault, Retry, RetryCause } from '#shared/faults'
import type { AgentId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { Endpoint, RequestReport } from '../../runtimes/native-host'
import type { Hold, Run } from '../agents/runs'
import { hostOf } from '../credentials/credentials'
import { Alerts, type Dependencies } from './fault-items'
import { Outage, type Permit } from './outage'

/** Five tries take about seven seconds, which outlasts a change of network. A busy API gets a minute. */
const TRIES_BEFORE_ALERT: Record<RetryCause, number> = {
  unreachable: 5,
  'server-error': 5,
  'broken-stream': 5,
  overloaded: 8,
  'rate-limit': 8,
}
const MAX_BILLED_BREAKS = 10

/** What fails together: one account's use of one model at one address, through one network. */
export interface Route extends Endpoint {
  modelId: string
  network: string
  /** The other models that the request may go to. */
  alternatives?: string[]
}

/** Holds requests back from a route that is failing, in every session at once. */
export class BackOff {
  readonly #deps: Dependencies
  readonly #outages = new Map<string, Outage>()
  /** The first agent to fail on each route. Until a second one fails, the fault may be specific to its request. */
  readonly #suspects = new Map<string, AgentId>()
  readonly #ownOutages = new WeakMap<Run, Outage>()
  readonly #billedBreaks = new WeakMap<Run, number>()
  readonly #answered = new Set<string>()
  readonly #alerts: Alerts
  readonly #waiting = new Map<AgentId, Set<AbortController>>()

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#alerts = new Alerts(deps.store).setMaxListeners(0)
    // Another model or another key is another route, which may be open.
    deps.store.on('change', ({ agentId }) => {
      if (agentId) this.#wake(agentId)
    })
    deps.credentials.on('change', () => {
      for (const agentId of this.#waiting.keys()) this.#wake(agentId)
    })
  }

  /** The route, or else that of the first alternative, that is not sitting out a lasting overload. */
  choose(route: Route): Route {
    const routes = [route, ...alternativesOf(route)]
    const isOpen = (each: Route): boolean => {
      const outage = this.#outages.get(keyOf(each))
      return !(outage?.staysOverloaded && outage.isWaiting)
    }
    return routes.length > 1 ? (routes.find(isOpen) ?? route) : route
  }

  admits(run: Run, route: Route, permit: Permit | undefined): boolean {
    if (!permit) this.#restoreRetryAfter(route)
    return this.#outageFor(run, route)?.accepts(permit) ?? true
  }

  /**
   * Waits for the run's turn. Returns undefined if its model or key may have changed, so that it is routed
   * again.
   */
  async wait(run: Run, route: Route): Promise<Permit | undefined> {
    const outage = this.#outageFor(run, route)
    if (!outage || this.choose(route) !== route) return undefined
    const { runs } = this.#deps
    const { id, sessionId } = run.agent
    const woken = new AbortController()
    const waiting = this.#waiting.get(id) ?? new Set()
    this.#waiting.set(id, waiting.add(woken))
    const show = (): void => {
      if (this.choose(route) === route) runs.setHold(run, holdFor(outage.retry))
      else woken.abort()
    }
    const retryNow = (): void => outage.retryNow()
    outage.on('change', show)
    this.#alerts.on('allowed', retryNow)
    try {
      const turn = outage.enter(sessionId, AbortSignal.any([run.signal, woken.signal]))
      return await runs.holding(run, holdFor(outage.retry), turn)
    } catch {
      run.signal.throwIfAborted()
      return undefined
    } finally {
      outage.off('change', show)
      this.#alerts.off('allowed', retryNow)
      waiting.delete(woken)
      if (waiting.size === 0) this.#waiting.delete(id)
    }
  }

  /**
   * Updates the outages from a request's end. Returns its fault, marked as permanent if retrying has proved
   * futile.
   */
  record(run: Run, route: Route, permit: Permit | undefined, report: RequestReport): Fault | undefined {
    const { fault, usage } = report
    if (wasAnswered(report)) this.#answered.add(addressOf(route))
    if (!fault && usage && !run.signal.aborted) this.#succeeded(run, route, permit)
    if (!fault?.passes) return fault
    const permanent = this.#asPermanent(run, fault, usage !== null)
    if (!permanent) this.#failed(run, route, permit, fault)
    return permanent ?? fault
  }

  /** Stores what must outlast this supervisor, once `record` has seen the report. It may be repeated. */
  save(run: Run, route: Route, permit: Permit | undefined, report: RequestReport): void {
    const { accounts } = this.#deps.store
    const { fault, usage } = report
    // Cleared explicitly, since a clock that was set back would make the stored wait apply again.
    if (permit && !this.#outages.has(keyOf(route))) accounts.clearRetryAfter(limitOf(route))
    // An overload can also come in the middle of a reply, which has then used tokens and is no answer.
    const isAnswer = usage && !(fault?.passes && !mayBeRequestSpecific(fault))
    if (isAnswer || fault?.passes === false) this.answered(run, route)
    else if (wasAnswered(report)) this.#alerts.reached(run.agent.sessionId, addressOf(route))
    if (!fault?.passes) return
    const { cause, retryAfterMs = 0 } = fault
    if (retryAfterMs > 0) {
      accounts.setRetryAfter(limitOf(route), { cause, until: Math.ceil(Date.now() + retryAfterMs) })
    }
    if (!isAnswer && !run.signal.aborted) this.#alert(run, route, fault)
  }

  answered(run: Run, route: Route): void {
    this.#alerts.reached(run.agent.sessionId, addressOf(route))
    this.#alerts.served(run.agent.id, keyOf(route))
  }

  #alert(run: Run, route: Route, { cause, detail }: PassingFault): void {
    if ((this.#outageFor(run, route)?.failures ?? 0) < TRIES_BEFORE_ALERT[cause]) return
    const isSound = (other: Route): boolean => !this.#outages.get(keyOf(other))?.staysOverloaded
    if (cause === 'overloaded' && alternativesOf(route).some(isSound)) return
    const { agent } = run
    const said = coded('named-fault', { name: hostOf(route.baseUrl), fault: detail })
    if (cause === 'unreachable') {
      this.#alerts.raise(
        agent,
        addressOf(route),
        this.#hasEverAnswered(run, route) ? cause : 'bad-address',
        said,
      )
    } else {
      const scope = this.#outages.has(keyOf(route)) ? keyOf(route) : agent.id
      this.#alerts.raise(agent, scope, 'keeps-failing', said)
    }
  }

  /** Applies a Retry-After that an earlier supervisor received, or a session on another network. */
  #restoreRetryAfter(route: Route): void {
    if (this.#outages.has(keyOf(route))) return
    const asked = this.#deps.store.accounts.retryAfterOf(limitOf(route))
    if (!asked) return
    const retryAfterMs = asked.until - Date.now()
    this.#outages.set(
      keyOf(route),
      new Outage({ passes: true, cause: asked.cause, detail: '', retryAfterMs }),
    )
  }

  #succeeded(run: Run, route: Route, permit: Permit | undefined): void {
    this.#ownOutages.delete(run)
    this.#billedBreaks.delete(run)
    if (this.#outages.size + this.#suspects.size === 0) return
    const key = keyOf(route)
    const outage = this.#outages.get(key)
    this.#suspects.delete(key)
    outage?.succeeded(permit)
    permit?.release()
    if (outage?.isOver) this.#outages.delete(key)
  }

  #failed(run: Run, route: Route, permit: Permit | undefined, fault: PassingFault): void {
    const key = keyOf(route)
    const suspect = this.#suspects.get(key) ?? run.agent.id
    const isOwn = mayBeRequestSpecific(fault) && !fault.retryAfterMs && suspect === run.agent.id
    this.#suspects.set(key, suspect)
    const outage = this.#outages.get(key) ?? (isOwn ? this.#ownOutages.get(run) : undefined)
    if (outage) outage.failed(fault, permit)
    else if (isOwn) this.#ownOutages.set(run, new Outage(fault))
    else this.#outages.set(key, new Outage(fault))
  }

  #asPermanent(run: Run, fault: PassingFault, isBilled: boolean): Fault | undefined {
    const { detail } = fault
    if (!isBilled || !mayBeRequestSpecific(fault)) return undefined
    const breaks = (this.#billedBreaks.get(run) ?? 0) + 1
    this.#billedBreaks.set(run, breaks % MAX_BILLED_BREAKS)
    return breaks === MAX_BILLED_BREAKS ? { passes: false, cause: 'keeps-breaking', detail } : undefined
  }

  /** An address that has never answered is more often mistyped, or behind a proxy, than down. */
  #hasEverAnswered(run: Run, route: Route): boolean {
    const agents = this.#deps.store.agents.inSession(run.agent.sessionId)
    return this.#answered.has(addressOf(route)) || agents.some(({ usage }) => usage.outputTokens > 0)
  }

  #outageFor(run: Run, route: Route): Outage | undefined {
    return (this.#outages.size > 0 ? this.#outages.get(keyOf(route)) : undefined) ?? this.#ownOutages.get(run)
  }

  #wake(agentId: AgentId): void {
    for (const controller of this.#waiting.get(agentId) ?? []) controller.abort()
  }
}

function alternativesOf(route: Route): Route[] {
  const { modelId: own, alternatives = [] } = route
  return alternatives.map((modelId) => ({
    ...route,
    modelId,
    alternatives: [own, ...alternatives].filter((other) => other !== modelId),
  }))
}

function keyOf(route: Route): string {
  return `${limitOf(route)} ${route.network}`
}

/** What the API counts against one limit. */
function limitOf({ baseUrl, apiKey, headers, modelId }: Route): string {
  return `${baseUrl ?? ''} ${apiKey} ${headers[WORKSPACE_HEADER] ?? ''} ${modelId}`
}

function addressOf({ baseUrl, network }: Route): string {
  return `${baseUrl ?? ''} ${network}`
}

function wasAnswered({ usage, fault }: RequestReport): boolean {
  return Boolean(usage) || (fault !== undefined && fault.cause !== 'unreachable')
}

function mayBeRequestSpecific({ cause }: PassingFault): boolean {
  return cause === 'server-error' || cause === 'broken-stream'
}

function holdFor(retry: Retry): Hold {
  return { state: 'waiting', doing: { kind: 'backing-off', ...retry } }
}
