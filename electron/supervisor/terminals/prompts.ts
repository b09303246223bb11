import type { Logger } from 'pino'
import { conflict } from '#shared/errors'
import type { ItemId, SessionId } from '#shared/ids'
import { isPermissionItem, type AlwaysAllow, type Item, type ItemStatus } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import type { CheckedParams } from '#shared/methods'
import {
  handBackAt,
  isFromTerminal,
  REFUSED_IN_INBOX,
  type HookDecision,
  type HookInput,
  type RuleUpdate,
} from '#shared/terminals'
import { callsOf } from '#shared/transcript'
import { localSettingsOf } from '../../config/settings'
import { findProject, realPathOf } from '../../git/project'
import { isWithin } from '../../platform/paths'
import { waitUntil } from '../../platform/waiting'
import type { TerminalState } from '../archive/import/protocol'
import { isOutOfSight } from '../archive/waiting-items'
import { rulesToSave } from '../inbox/always-allow'
import { withNote } from '../inbox/denials'
import { pairAnswers, requireOpen } from '../inbox/inbox'
import type { SettingsFile } from '../settings/settings'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { StoreChange } from '../store/table'
import { askerOf, findAsker } from './asker'
import { isAskedAbout, itemFor } from './hook-format'
import { ruleUpdate } from './rules'

/** A waiting call is among an agent's last entries, even after a reply with many calls. */
const RECENT_ENTRIES = 100

/** A few of the watcher's looks at the files. */
const CATCH_UP_MS = 500

type Asked = CheckedParams<'terminals.ask'>

interface Waiting extends Asked {
  item: Item
  /** Its call in the transcript, once that has been read. */
  callId?: string
  /** A client has been given it in a list of the inbox. */
  isRead?: boolean
  timer?: NodeJS.Timeout
  /** Null leaves the prompt to the terminal. */
  reply: (decision: HookDecision | null) => void
}

/**
 * The prompts of terminal sessions. An item is open for just as long as its hook waits: whatever ends the one
 * ends the other, and unless the user answered here, the prompt is then the terminal's.
 */
export class TerminalPrompts {
  readonly #store: Store
  readonly #settings: SettingsFile
  readonly #log: Logger
  readonly #waiting = new Map<ItemId, Waiting>()
  readonly #states = new Map<SessionId, TerminalState>()
  /** The connections of the clients that follow the inbox. */
  readonly #followers = new Set<AbortSignal>()

  constructor(store: Store, settings: SettingsFile, log: Logger) {
    this.#store = store
    this.#settings = settings
    this.#log = log
    store.on('change', (change) => this.#follow(change))
  }

  /** The hooks of these ended with the last supervisor. */
  cancelLeftovers(): void {
    const { items } = this.#store
    for (const item of items.allOpen().filter(isFromTerminal)) items.resolve(item, 'cancelled')
  }

  /** Opens an item and waits for its end. `signal` aborts when the hook goes away. */
  async ask(asked: Asked, signal: AbortSignal): Promise<HookDecision | null> {
    const store = this.#store
    const { input } = asked
    const fields = await itemFor(input)
    if (!fields || !(await this.#isWatched(input.transcript_path))) return null
    await this.#letWatcherCatchUp(input)
    if (signal.aborted || store.imports.watchedFolder() === null) return null

    const item = store.transaction(() => {
      const agent = askerOf(store, input)
      store.archive.set(agent.sessionId, 'watched', true)
      store.archive.set(agent.sessionId, 'archived', false)
      const count = this.#settings.current.handBackSeconds
      const isUnseen = this.#isShown(agent, input) !== true
      return store.items.open(
        agent,
        fields(isUnseen ? coded('terminal.asksUnseen', { count }) : coded('terminal.asks')),
      )
    })
    const { promise, resolve: reply } = Promise.withResolvers<HookDecision | null>()
    const waiting: Waiting = { ...asked, item, reply }
    this.#waiting.set(item.id, waiting)
    signal.addEventListener('abort', () => this.#release(item, 'cancelled'))
    this.#scheduleHandBack(waiting)
    this.#follow(item)
    return promise.finally(() => clearTimeout(waiting.timer))
  }

  /** Holds prompts for a client that follows the inbox, until its connection aborts. */
  holdFor(connection: AbortSignal): void {
    if (this.#followers.has(connection)) return
    const reschedule = (): void => this.#waiting.forEach((waiting) => this.#scheduleHandBack(waiting))
    this.#followers.add(connection)
    reschedule()
    connection.addEventListener('abort', () => {
      this.#followers.delete(connection)
      reschedule()
    })
  }

  markRead(items: Item[]): void {
    for (const waiting of items.flatMap(({ id }) => this.#waiting.get(id) ?? [])) {
      waiting.isRead = true
      this.#scheduleHandBack(waiting)
    }
  }

  allow(item: Item, scope: 'once' | 'session', note?: string): void {
    if (item.kind === 'question') throw conflict('inbox.isQuestion')
    if (scope === 'session' && item.grants.length === 0) throw conflict('terminal.noRule')
    this.#allow(item, note, scope === 'session' ? [ruleUpdate(item.grants, 'session')] : undefined)
  }

  /** Claude Code saves the rules itself, and decides its other prompts. */
  async proposeAlways(item: Item, edited?: string[]): Promise<AlwaysAllow> {
    const { input, project: folder = input.cwd } = this.#waitingFor(item)
    if (item.type !== 'permission' || item.grants.length === 0) throw conflict('terminal.noRule')
    const rules = rulesToSave(item, edited)
    const { trustFolder: project } = await findProject(folder)
    return { rules, project, file: localSettingsOf(project), needsTrust: false, items: [item] }
  }

  allowAlways(item: Item, always: AlwaysAllow, note?: string): AlwaysAllow {
    this.#allow(item, note, [ruleUpdate(always.rules, 'localSettings')])
    return { ...always, items: [this.#store.items.get(item.id)].filter(isPermissionItem) }
  }

  deny(item: Item, note: string | undefined): void {
    this.#decide(item, 'refused', { behavior: 'deny', message: withNote(REFUSED_IN_INBOX, note) }, note)
  }

  answer(item: Item, given: string[]): void {
    if (item.type === 'plan') {
      this.deny(item, given.join('\n'))
      return
    }
    if (item.type !== 'question') throw conflict('inbox.isNoQuestion')
    const answers = Object.fromEntries(pairAnswers(item.input.questions, given))
    const updatedInput = { ...this.#waitingFor(item).input.tool_input, answers }
    this.#decide(item, 'answered', { behavior: 'allow', updatedInput }, given.join('\n'))
  }

  handBack(item: Item): void {
    this.#decide(item, 'dismissed', null)
  }

  /** What Claude Code's session file says now, or null if no process runs the session any more. */
  followState(sessionId: SessionId, state: TerminalState | null): void {
    if (state) this.#states.set(sessionId, state)
    else this.#states.delete(sessionId)
    for (const waiting of this.#inSession(sessionId)) {
      const { item, askedAt } = waiting
      const wasShown = handBackAt(item) === undefined
      if (!state) this.#release(item, 'cancelled')
      // An earlier change is the answer to an earlier prompt.
      else if (wasShown && state.status !== 'waiting' && state.at > askedAt) this.#release(item, 'answered')
      else this.#followCall(waiting)
    }
  }

  handBackAll(): void {
    for (const { item } of [...this.#waiting.values()]) this.#release(item, 'dismissed')
  }

  /**
   * A prompt that the terminal does not show gets its stated time only if someone knows of it. Otherwise it
   * waits just long enough for a script's next poll, or for a window to reload.
   */
  #scheduleHandBack(waiting: Waiting): void {
    const deadline = handBackAt(waiting.item)
    if (deadline === undefined) return
    const isKnown = this.#followers.size > 0 || waiting.isRead
    const limitMs = isKnown ? Infinity : this.#settings.current.unreadHandBackSeconds * 1000
    const handBack = (): void => this.#release(waiting.item, 'dismissed')
    clearTimeout(waiting.timer)
    waiting.timer = setTimeout(handBack, Math.min(Math.max(0, deadline - Date.now()), limitMs)).unref()
  }

  #allow(item: Item, note: string | undefined, updatedPermissions?: RuleUpdate[]): void {
    if (note) throw conflict('terminal.noNote')
    // Claude Code takes a plan as approved only if its input comes back.
    const updatedInput = item.type === 'plan' ? this.#waitingFor(item).input.tool_input : undefined
    this.#decide(item, 'allowed', { behavior: 'allow', updatedInput, updatedPermissions })
  }

  #decide(
    item: Item,
    status: Exclude<ItemStatus, 'open'>,
    decision: HookDecision | null,
    text?: string,
  ): void {
    const { reply } = this.#waitingFor(item)
    this.#store.afterCommit(() => {
      this.#waiting.delete(item.id)
      reply(decision)
    })
    this.#store.items.resolve(item, status, text)
  }

  /** Ends the wait without a decision. The hook goes first, so that not even a full disk holds the terminal up. */
  #release(item: Item, status: 'answered' | 'dismissed' | 'cancelled'): void {
    const waiting = this.#waiting.get(item.id)
    if (!waiting) return
    this.#waiting.delete(item.id)
    waiting.reply(null)
    try {
      if (this.#store.archive.find(item.sessionId)) this.#store.items.resolve(item, status)
    } catch (error) {
      this.#log.error({ err: error }, 'could not close the prompt of a terminal session')
    }
  }

  #waitingFor(item: Item): Waiting {
    requireOpen(this.#store.items.get(item.id))
    const waiting = this.#waiting.get(item.id)
    if (!waiting) throw conflict('terminal.notWaiting')
    return waiting
  }

  #inSession(id: SessionId): Waiting[] {
    return [...this.#waiting.values()].filter(({ item }) => item.sessionId === id)
  }

  #follow({ sessionId, agentId }: StoreChange): void {
    for (const waiting of this.#inSession(sessionId)) {
      const { item } = waiting
      const isInInbox = this.#store.archive.find(sessionId)?.archived === false
      if (!isInInbox || this.#store.items.get(item.id).status !== 'open') this.#release(item, 'cancelled')
      else if (item.agentId === agentId) this.#followCall(waiting)
    }
  }

  /**
   * Ties the item to its call once that has been read. Its start or result means that the terminal has answered,
   * which the session's status does not show if another dialog was queued.
   */
  #followCall(waiting: Waiting): void {
    const { item, input, askedAt } = waiting
    const entries = this.#store.transcripts.before(item.agentId, Number.MAX_SAFE_INTEGER, RECENT_ENTRIES)
    const started = this.#states.get(item.sessionId)?.started
    const answeredAt = (id: string): number | undefined =>
      started?.get(id) ?? entries.find((entry) => entry.kind === 'result' && entry.callId === id)?.at
    const others = this.#inSession(item.sessionId).filter((other) => other !== waiting)
    const calls = entries
      .flatMap((entry) => (entry.kind === 'reply' ? callsOf(entry) : []))
      .filter(({ id }) => !others.some((other) => other.callId === id))
      // The same call may have been made before, and may be made again.
      .filter((each) => isAskedAbout(each, input) && (answeredAt(each.id) ?? Infinity) > askedAt)
    const call = calls.at(-1)
    if (calls.some(({ id }) => answeredAt(id))) this.#release(item, 'answered')
    else if (call && waiting.callId !== call.id) {
      waiting.callId = call.id
      this.#store.items.attach(item, call.id)
    }
  }

  async #isWatched(transcript: string): Promise<boolean> {
    const folder = this.#store.imports.watchedFolder()
    return folder !== null && isWithin(await realPathOf(transcript), await realPathOf(folder))
  }

  async #letWatcherCatchUp(input: HookInput): Promise<void> {
    await waitUntil(() => {
      const agent = findAsker(this.#store, input)
      return agent !== undefined && this.#isShown(agent, input) !== undefined
    }, CATCH_UP_MS)
  }

  /** Whether the terminal shows the prompt while the hook has it, if that is known. */
  #isShown({ id, sessionId }: AgentRecord, input: HookInput): boolean | undefined {
    if (input.agent_id === undefined) return true
    if (this.#store.agents.lineage(id).some(isOutOfSight)) return false
    // It may have been moved to the background since it started.
    return this.#states.get(sessionId)?.status === 'waiting' || undefined
  }
}
