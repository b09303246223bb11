import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import type { SessionId } from '#shared/ids'
import { isOfType, type Item, type ItemOf } from '#shared/inbox'
import { coded, type Coded } from '#shared/language/coded'
import { isFromTerminal } from '#shared/terminals'
import type { Call } from '#shared/tool-calls'
import { callsOf } from '#shared/transcript'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { TerminalState } from './import/protocol'
import { isSpawn } from './import/spawns'
import { OPEN_DIALOG } from './session-files'

/** Time for a hook to bring the prompt itself, or for the terminal to take in an answer that came by one. */
const SETTLE_MS = 700
/** A reply's calls and their results lie within this many entries. */
const RECENT_ENTRIES = 50

/** While a hook has a prompt from this agent or one below it, the lead's terminal shows nothing of it. */
export function isOutOfSight({ background, kind }: AgentRecord): boolean {
  return background || kind === 'teammate'
}

/** Keeps one item open for each session that waits in its terminal, unless the prompt itself is in the inbox. */
export class WaitingItems {
  readonly #store: Store
  readonly #log: Logger
  readonly #timers = new Map<SessionId, NodeJS.Timeout>()
  #states: ReadonlyMap<SessionId, TerminalState> = new Map()

  constructor(store: Store, log: Logger) {
    this.#store = store
    this.#log = log
    store.on('change', ({ sessionId }) => {
      if (this.#states.get(sessionId)?.status === 'waiting') this.#update(sessionId)
    })
  }

  follow(states: ReadonlyMap<SessionId, TerminalState>): void {
    this.#states = states
    const shown = this.#store.items.allOpen().filter(isOfType('terminal'))
    for (const id of new Set([...states.keys(), ...shown.map(({ sessionId }) => sessionId)])) this.#update(id)
  }

  /** The items stay open, so that a restart does not announce them again. */
  stop(): void {
    this.#states = new Map()
    for (const timer of this.#timers.values()) clearTimeout(timer)
    this.#timers.clear()
  }

  #update(id: SessionId): void {
    const { items } = this.#store
    const open = items.openInSession(id)
    const wait = this.#waitOf(id, open)
    const shown = open.find(isOfType('terminal'))
    if (shown) {
      const isAnswered = this.#isAnswered(shown)
      // The transcript can be read later than the state, and only then says what is asked.
      const hasCallNow = wait && !shown.input.call && this.#subjectOf(id, wait, open).call
      if (shown.input.since === wait?.at && !isAnswered && !hasCallNow) return
      const hasMovedOn = isAnswered || (this.#states.get(id)?.at ?? shown.input.since) !== shown.input.since
      items.resolve(shown, hasMovedOn ? 'answered' : 'cancelled')
    }
    if (!wait) {
      clearTimeout(this.#timers.get(id))
      this.#timers.delete(id)
    } else if (!this.#timers.has(id)) {
      this.#timers.set(
        id,
        setTimeout(() => this.#open(id), SETTLE_MS),
      )
    }
  }

  /** With another dialog queued behind it, the session goes on waiting, and only its call tells. */
  #isAnswered({ agentId, input: { call } }: ItemOf<'terminal'>): boolean {
    if (!call) return false
    return !this.#unanswered(this.#store.agents.get(agentId)).some((each) => isDeepStrictEqual(each, call))
  }

  /** The session's state, if that calls for an item. */
  #waitOf(id: SessionId, open: Item[]): TerminalState | undefined {
    const state = this.#states.get(id)
    if (state?.status !== 'waiting' || open.some((item) => this.#isOnScreen(item))) return undefined
    // A menu that the user opened between turns holds nothing up.
    return this.#store.agents.inSession(id).some(isRunning) ? state : undefined
  }

  /** Whether the terminal may be waiting for this very item. */
  #isOnScreen({ type, agentId }: Item): boolean {
    if (type === 'terminal' || type === 'denial') return false
    return !this.#store.agents.lineage(agentId).some(isOutOfSight)
  }

  #open(id: SessionId): void {
    const { archive, items } = this.#store
    this.#timers.delete(id)
    try {
      const open = items.openInSession(id)
      const wait = this.#waitOf(id, open)
      if (!wait) return
      const { waitingFor = null, at: since } = wait
      const { agent, call } = this.#subjectOf(id, wait, open)
      this.#store.transaction(() => {
        archive.set(id, 'archived', false)
        items.open(agent, {
          type: 'terminal',
          input: { waitingFor, since, call },
          why: reasonFor(waitingFor),
        })
      })
    } catch (error) {
      this.#log.error({ err: error }, 'could not show a waiting session')
    }
  }

  /** Who asks and about what, as far as that can be told: the state does not say. */
  #subjectOf(id: SessionId, wait: TerminalState, open: Item[]): { agent: AgentRecord; call: Call | null } {
    const { agents, sessions } = this.#store
    const held = new Set(open.filter(isFromTerminal).map(({ agentId }) => agentId))
    const calls = agents
      .inSession(id)
      .filter((agent) => isRunning(agent) && !held.has(agent.id))
      .flatMap((agent) => this.#unanswered(agent).map((call) => ({ agent, call })))
    const [only] = calls.length === 1 ? calls : []
    if (!only) return { agent: agents.get(sessions.get(id).leadId), call: null }
    return wait.waitingFor === 'permission prompt' ? only : { ...only, call: null }
  }

  /** The calls that have no result yet, less those that are running or that a subagent is carrying out. */
  #unanswered({ id, sessionId }: AgentRecord): Call[] {
    const started = this.#states.get(sessionId)?.started
    const calls = new Map<string, Call>()
    for (const entry of this.#store.transcripts.before(id, Number.MAX_SAFE_INTEGER, RECENT_ENTRIES)) {
      if (entry.kind === 'result') calls.delete(entry.callId)
      if (entry.kind !== 'reply') continue
      for (const call of callsOf(entry))
        if (!isSpawn(call) && !started?.has(call.id))
          calls.set(call.id, { name: call.name, input: call.input })
    }
    return [...calls.values()]
  }
}

function reasonFor(waitingFor: string | null): Coded {
  if (waitingFor === 'permission prompt') return coded('waiting.permission')
  if (waitingFor === 'input needed') return coded('waiting.question')
  return waitingFor && waitingFor !== OPEN_DIALOG
    ? coded('waiting.other', { waitingFor })
    : coded('waiting.dialog')
}
