import { EventEmitter, once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { isNewer, type Build } from '#shared/builds'
import { codedOf, isDisconnection, isOffline, TreelineError } from '#shared/errors'
import { coded, word, type Coded } from '#shared/language/coded'
import type { Machine, MachineAddress, MachineState } from '#shared/machines'
import { METHODS, type Method, type Params, type Results } from '#shared/methods'
import type { EventFrame, Page, PeerOverview, RowChange, Rows } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import type { LastSeen } from '../store/machines'
import { Mirror } from './mirror'
import { Peer } from './peer'
import type { Shapes } from './shapes'
import { MachineFault } from './ssh'

/** How long an answer for all machines waits for one whose connection has not been given up yet. */
export const PATIENCE_MS = 2000
const FIRST_RETRY_MS = 250
/** A command that is sent again later than this would come as a surprise. */
const RESEND_MS = 60_000
/** A connection that has lasted this long starts the pauses afresh. */
const STEADY_MS = 2000
/** The least and the most time between two attempts. A server may ban an address for its failed logins. */
const PAUSES_MS: Record<MachineFault['state'], [number, number]> = {
  offline: [0, 15_000],
  stopped: [0, 60_000],
  outdated: [0, 60_000],
  missing: [600_000, 600_000],
  refused: [600_000, 600_000],
}

export interface LinkHost {
  build: Build
  sshEnvironment: () => Promise<Environment>
  shapes: () => Promise<Shapes>
  timeoutSeconds: () => number
  /** Whether an id is this machine's, or that of a link other than this one. */
  isTaken: (id: string, link: Link) => boolean
  /** Why a link may not follow the supervisor with this run, if it may not. */
  refusalOf: (run: string, link: Link) => Coded | undefined
}

interface LinkEvents {
  /** For the feed. */
  rows: [RowChange]
  /** Its `machine` has changed. */
  status: []
  connected: []
  lost: [LastSeen]
  /** An attempt to connect has come to an end, either way. */
  tried: []
  /** Any event but a change of the overview. */
  event: [EventFrame]
}

/**
 * Keeps one machine connected, and its mirror up to date. While it is not connected, its sessions show as last seen.
 * `pages.ts` decides which finished sessions the mirror holds.
 */
export class Link extends EventEmitter<LinkEvents> {
  address: MachineAddress
  readonly mirror: Mirror
  /** The environment of the command line that last asked to connect. */
  env: Environment | undefined
  isInstalling = false
  readonly #host: LinkHost
  readonly #closed = new AbortController()
  #retry = new AbortController()
  #running: Promise<void> | undefined
  #peer: Peer | undefined
  #state: MachineState = 'connecting'
  #why: Coded | null = null
  /** How far the mirror has come, and what the machine has said of itself. */
  #known: Omit<PeerOverview, keyof Page | 'archived' | 'deleted'> | undefined
  #lastSeenAt: number | undefined
  #connectedAt: number | undefined
  #starts = true

  constructor(address: MachineAddress, host: LinkHost, lastSeen?: LastSeen) {
    super()
    this.setMaxListeners(0)
    this.address = address
    this.#host = host
    this.mirror = new Mirror((id) => host.isTaken(id, this))
    if (lastSeen) this.#adopt(lastSeen.overview)
    this.#lastSeenAt = lastSeen?.at
  }

  get name(): string {
    return this.address.name
  }

  get isConnected(): boolean {
    return this.#peer !== undefined
  }

  /** Connected, and not overdue with an answer. */
  get isAnswering(): boolean {
    return this.isConnected && !this.#why
  }

  /** Tells one run of its supervisor from any other. */
  get run(): string | undefined {
    return this.#known?.run
  }

  /** Aborts when the machine is removed, or this supervisor ends. */
  get signal(): AbortSignal {
    return this.#closed.signal
  }

  get machine(): Machine {
    return {
      ...this.address,
      state: this.#state,
      why: this.#why,
      detail: this.#why && word(this.#why),
      isInstalling: this.isInstalling,
      lastSeenAt: this.#lastSeenAt ?? null,
      build: this.#known?.build ?? null,
      home: this.#known?.app.home ?? null,
      spending: this.#known?.app.spending ?? null,
    }
  }

  get rows(): Rows {
    return this.mirror.rows(this.#lastSeenAt)
  }

  /** The size of its live view. */
  get total(): number {
    return this.#known?.totals[''] ?? 0
  }

  /** The mirror may lack the sessions that finished before this time. 0 if there is no more to be had for now. */
  get since(): number {
    return this.isAnswering ? this.mirror.since : 0
  }

  get page(): Page {
    return { ...this.rows, since: this.since }
  }

  /** All that it holds, for the clients that were following while it did not answer. */
  get introduction(): RowChange {
    return { ...this.page, totals: { [this.name]: this.total } }
  }

  /** Undefined if the machine is offline or slow. A slow one is not waited for again until it has answered. */
  async promptly<Result>(ask: () => Promise<Result>): Promise<Result | undefined> {
    if (this.#why) return undefined
    const overdue = Promise.withResolvers<undefined>()
    const timer = setTimeout(() => {
      if (this.#peer) this.#enter('connected', coded('machine.slow'))
      overdue.resolve(undefined)
    }, PATIENCE_MS)
    const answer = ask().finally(() => {
      clearTimeout(timer)
      if (!this.#peer || !this.#why) return
      this.#enter('connected', null)
      this.emit('rows', this.introduction)
    })
    return Promise.race([answer, overdue.promise]).catch((error: unknown) => {
      if (!isOffline(error)) throw error
      return undefined
    })
  }

  /** Tries now, unless it is connected, and from then on keeps trying by itself. */
  async connect(): Promise<void> {
    if (this.#peer) return
    this.#starts = true
    this.#enter('connecting', null)
    this.#retry.abort()
    this.#running ??= this.#keepConnected()
    await this.tried()
  }

  /** Waits for an attempt that the user or this supervisor's start has asked for, and for no other. */
  async tried(): Promise<void> {
    if (this.#state === 'connecting' && !this.signal.aborted) await once(this, 'tried')
  }

  /** For a wait, which outlasts any loss of the connection as it outlasts a crash, but not a shutdown. */
  async persist<Result>(wait: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    for (;;) {
      try {
        return await wait()
      } catch (error) {
        const mayReturn = isOffline(error) && this.#state !== 'stopped'
        if (!mayReturn || !(await this.#returns(signal))) throw error
      }
    }
  }

  /**
   * Refused while the machine is offline. A command that was under way when the connection broke is sent again
   * under its id, and so acts once, but only if the very next attempt to connect succeeds. Nothing is sent once
   * `signal` says that nobody waits for it any more.
   */
  async call<M extends Method>(
    method: M,
    params: Params<M>,
    { id = crypto.randomUUID(), signal }: { id?: string; signal?: AbortSignal } = {},
  ): Promise<Results[M]> {
    const { name } = this
    await this.tried()
    for (let peer = this.#peer; peer; peer = this.#peer) {
      signal?.throwIfAborted()
      try {
        return await peer.call(method, params, id)
      } catch (error) {
        if (!isDisconnection(error)) throw error
        // The link has said why by its next attempt.
        if (this.#peer === peer) await once(this, 'tried')
        if (METHODS[method].kind === 'query') break
        if (!this.#peer && !this.signal.aborted) await once(this, 'tried')
        // By the clock, since the computer may have slept in between.
        if (!this.#peer || Date.now() - peer.heardAt > this.#host.timeoutSeconds() * 1000 + RESEND_MS)
          throw new TreelineError('offline', coded('machine.uncertain', { name }))
      }
    }
    throw new TreelineError(
      'offline',
      coded('machine.offline', { name, cause: this.#why ?? coded('machine.lost') }),
    )
  }

  /** Ends the present connection. Another is made as after any loss. */
  async disconnect(): Promise<void> {
    if (!this.#peer) return
    this.#peer.close()
    await once(this, 'tried')
  }

  /** Asks for all its sessions again if it has left some out, as it does those that another link has. */
  async refill(): Promise<void> {
    if (!this.mirror.isPartial || !this.#known) return
    this.#known = { ...this.#known, run: '' }
    await this.disconnect()
  }

  async close(): Promise<void> {
    this.#closed.abort()
    await this.#running
  }

  async #returns(signal: AbortSignal): Promise<boolean> {
    const until = { signal: AbortSignal.any([signal, this.signal]) }
    if (!this.#peer) await once(this, 'connected', until).catch(() => undefined)
    return this.isConnected && !until.signal.aborted
  }

  async #keepConnected(): Promise<void> {
    for (let pause = FIRST_RETRY_MS; !this.signal.aborted; pause *= 2) {
      this.#retry = new AbortController()
      const { state, why } = await this.#follow().catch(faultOf)
      if (this.#connectedAt !== undefined && performance.now() - this.#connectedAt > STEADY_MS)
        pause = FIRST_RETRY_MS
      this.#connectedAt = undefined
      // The user asked again while this attempt was under way, and may have mended what it ran into.
      if (this.#retry.signal.aborted && this.#state === 'connecting') continue
      if (state === 'stopped') this.#starts = false
      this.#enter(state, why)
      this.emit('tried')
      const [least, most] = PAUSES_MS[state]
      const wait = Math.min(Math.max(pause, least), most)
      await delay(wait, undefined, { signal: AbortSignal.any([this.signal, this.#retry.signal]) }).catch(
        () => undefined,
      )
    }
    this.emit('tried')
  }

  /** One connection, from its start to its end. */
  async #follow(): Promise<MachineFault> {
    const [env, shapes] = await Promise.all([this.env ?? this.#host.sshEnvironment(), this.#host.shapes()])
    const peer = await Peer.open({
      ...{ address: this.address, env, shapes, starts: this.#starts, signal: this.signal },
      timeoutSeconds: this.#host.timeoutSeconds(),
      onEvent: (frame) => this.#take(frame),
    })
    try {
      await this.#catchUp(peer)
      return await peer.ended
    } catch (error) {
      peer.close()
      const fault = await peer.ended
      return isDisconnection(error) ? fault : faultOf(error)
    } finally {
      if (this.#peer) this.#lose(peer)
    }
  }

  async #catchUp(peer: Peer): Promise<void> {
    const { destination } = this.address
    const open = this.mirror.items.map(({ id }) => id)
    const since = this.#known && { run: this.#known.run, seq: this.#known.seq, open }
    const overview = await peer.call('peer.subscribe', { since, held: this.mirror.sessionIds })
    const refusal = this.#host.refusalOf(overview.run, this)
    if (refusal) throw new MachineFault('refused', refusal)
    if (isNewer({ ...this.#host.build, stamp: 0 }, overview.build))
      throw new MachineFault('outdated', coded('machine.outdated', { destination }))

    const { items, archived, deleted } = this.#adopt(overview)
    this.#peer = peer
    this.#connectedAt = performance.now()
    this.#starts = true
    this.#lastSeenAt = undefined
    this.#enter('connected', null)
    this.emit('rows', { ...this.introduction, items, archived, deleted })
    this.emit('connected')
    this.emit('tried')
  }

  #adopt({ run, seq, build, app, totals, since, ...change }: PeerOverview): RowChange {
    // Another run gives all that the mirror held and is still live, and does not know which have left.
    const listed = new Set(change.sessions.map(({ id }) => id))
    const isSameRun = run === this.run
    const archived = isSameRun ? change.archived : this.mirror.sessionIds.filter((id) => !listed.has(id))
    this.#known = { run, seq, build, app, totals }
    if (!isSameRun) this.mirror.since = since
    return this.mirror.apply({ ...change, archived })
  }

  #take(frame: EventFrame): void {
    if (!this.#peer || !this.#known) return
    if (frame.event !== 'change') {
      this.emit('event', frame)
      return
    }
    const { seq, app = this.#known.app, totals, ...change } = frame.data
    const hasSpent = !isDeepStrictEqual(app.spending, this.#known.app.spending)
    this.#known = { ...this.#known, seq, app, totals: totals ?? this.#known.totals }
    this.emit('rows', {
      ...this.mirror.apply(change),
      ...(totals && { totals: { [this.name]: this.total } }),
    })
    if (hasSpent) this.emit('status')
  }

  #lose({ heardAt }: Peer): void {
    this.#peer = undefined
    this.#lastSeenAt = heardAt
    this.emit('rows', { ...this.rows, items: [] })
    const overview = this.#known && { ...this.#known, ...this.mirror.rows(), since: this.mirror.since }
    if (overview) this.emit('lost', { at: heardAt, overview })
  }

  #enter(state: MachineState, why: Coded | null): void {
    if (state === this.#state && isDeepStrictEqual(why, this.#why)) return
    this.#state = state
    this.#why = why
    this.emit('status')
  }
}

function faultOf(error: unknown): MachineFault {
  return error instanceof MachineFault ? error : new MachineFault('outdated', codedOf(error))
}
