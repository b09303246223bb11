import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import type {
  ContentChunk,
  PlanEntry,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { coded, verbatim } from '#shared/language/coded'
import type { Call } from '#shared/tool-calls'
import { notice, textBlock, textOf, textResult, type EntryBody, type ReplyBlock } from '#shared/transcript'
import type { Host } from '../host'
import { LiveOutput } from '../live-output'
import { callOf, contentOf, denialOf, diffOf, isDescribed, merged, resultOf, type Report } from './calls'
import type { Connection } from './connection'
import { outputOf } from './extensions'
import { LIMITS } from './limits'

/** An entry never changes, so a call is stored only once its input has stopped coming. */
const SETTLE_MS = 250
const WAKE_RETRY_MS = 100
/** What a stored entry counts as towards the limit on floods, however short it is. */
const ENTRY_CHARS = 20_000

export interface Run {
  host: Host
  signal: AbortSignal
}

export interface OpenCall {
  /** Treeline's id for it, since an agent's need not be unique. */
  id: string
  report: Report
  chars: number
  stage: 'announced' | 'stored' | 'asked' | 'started'
  /** The agent has asked about it, so that it can ask no more without a new prompt. */
  wasAsked?: boolean
  preview?: string
  timer?: NodeJS.Timeout
  live?: LiveOutput
}

export interface RecorderContext {
  connection: Connection
  /** The agent's name, for messages. */
  title: string
  cwd: string
  model: () => string
  agentMode: () => string | undefined
  wake: (sessionId: string) => Promise<boolean>
}

/**
 * Turns the updates of one session, a lead's or a subagent's, into its transcript. Apart from `attach` and `detach`,
 * its methods are for use inside `Connection.inOrder`.
 */
export class Recorder {
  readonly sessionId: string
  /** Its last words, which are its report. */
  lastText = ''
  readonly #context: RecorderContext
  readonly #calls = new Map<string, OpenCall>()
  #run: Run | undefined
  #attached = Promise.withResolvers<undefined>()
  #draft = { thinking: '', text: '' }
  #messageId: string | null | undefined
  #plan = ''
  #compaction = { id: '', summary: '', isStored: false }
  #contextTokens = 0

  constructor(sessionId: string, context: RecorderContext) {
    this.sessionId = sessionId
    this.#context = context
  }

  get hasOpenCalls(): boolean {
    return this.#calls.size > 0
  }

  /** The present run, if it has not been interrupted. */
  get run(): Run | undefined {
    return this.#run?.signal.aborted ? undefined : this.#run
  }

  attach(run: Run): void {
    this.#run = run
    this.#attached.resolve(undefined)
  }

  /** After an interrupt, the supervisor has closed the calls and kept the draft. */
  detach(run: Run): void {
    if (this.#run !== run) return
    for (const { timer } of this.#calls.values()) clearTimeout(timer)
    this.#calls.clear()
    this.#draft = { thinking: '', text: '' }
    this.#run = undefined
    this.#attached = Promise.withResolvers()
  }

  /** The agent's run, which it asks for if there is none. Undefined for an agent that was stopped. */
  async wake(): Promise<Run | undefined> {
    const { connection, wake } = this.#context
    // Asked again, since a wake-up does nothing while the last run's end is still being stored.
    while (!this.#run && !connection.signal.aborted && (await wake(this.sessionId)))
      await Promise.race([this.#attached.promise, delay(WAKE_RETRY_MS)])
    return this.run
  }

  /** Does `work` in the agent's run. Nothing is done, and nothing fails, once that has been interrupted. */
  async write<T>(work: (run: Run) => Promise<T>): Promise<T | undefined> {
    const run = await this.wake()
    if (!run) return undefined
    try {
      return await work(run)
    } catch (error) {
      if (run.signal.aborted) return undefined
      throw error
    }
  }

  async record(update: SessionUpdate): Promise<void> {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return this.write(({ host }) => this.#stream(host, 'text', update))
      case 'agent_thought_chunk':
        return this.write(({ host }) => this.#stream(host, 'thinking', update))
      case 'tool_call':
        return this.write(({ host }) => this.#progress(host, update))
      case 'tool_call_update':
        if (this.#calls.has(update.toolCallId)) await this.write(({ host }) => this.#progress(host, update))
        return
      case 'plan':
        return this.write(({ host }) => this.#recordPlan(host, update.entries))
      case 'notice': {
        const level =
          update.severity === 'error' ? 'error' : update.severity === 'warning' ? 'warning' : 'info'
        const text = [update.title, update.description].filter(Boolean).join('\n')
        return this.append(notice(level, verbatim(text)))
      }
      case 'compaction_update':
      case 'compaction_summary_chunk':
        return this.#recordCompaction(update)
      case 'usage_update':
        if (update.used === this.#contextTokens || !this.run) return
        this.#contextTokens = update.used
        return this.write(({ host }) => host.remember({ contextTokens: update.used }))
      default:
    }
  }

  /** Adds an entry after what has streamed so far. It is no reason to wake an agent. */
  async append(entry: EntryBody): Promise<void> {
    if (!this.run) return
    this.#context.connection.count(ENTRY_CHARS)
    await this.write(async ({ host }) => {
      await this.flush(host)
      await host.append([entry])
    })
  }

  /** Stores what has streamed so far as a reply, which ends with `call` if there is one. */
  async flush(host: Host, call?: Call & { id: string }): Promise<void> {
    const { thinking, text } = this.#draft
    this.#draft = { thinking: '', text: '' }
    const content: ReplyBlock[] = []
    if (thinking.trim()) content.push({ type: 'thinking', thinking, signature: '' })
    if (text.trim()) content.push(textBlock((this.lastText = text.toWellFormed())))
    if (call) content.push({ type: 'tool_use', ...call })
    if (content.length === 0) return
    this.#context.connection.count(ENTRY_CHARS)
    const stopReason = call ? 'tool_use' : 'end_turn'
    const outside =
      !call && this.#messageId ? { sessionId: this.sessionId, messageId: this.#messageId } : undefined
    await host.append([{ kind: 'reply', content, model: this.#context.model(), stopReason, outside }])
  }

  /** Stores the rest of a turn. The agent will say no more of the calls that it left open. */
  async endTurn(host: Host): Promise<void> {
    await this.flush(host)
    for (const { timer } of this.#calls.values()) clearTimeout(timer)
    this.#calls.clear()
    await host.abandonCalls(coded('acp.turnEnded'))
  }

  /**
   * The stored call that the agent asks about. A request for something more than the call itself, such as the
   * network or a folder outside the project, gets a call of its own, so that it has a prompt of its own.
   */
  async callAskedAbout(host: Host, update: ToolCallUpdate): Promise<{ call: OpenCall; isApart: boolean }> {
    const known = this.#calls.get(update.toolCallId)
    const kind = known?.report.kind
    const isApart =
      known !== undefined && (known.wasAsked === true || (!!kind && (update.kind ?? kind) !== kind))
    const call = this.#track(isApart ? { ...update, toolCallId: randomUUID() } : update)
    if (isApart && known.wasAsked && (update.kind ?? kind) === kind)
      call.report = merged(known.report, update)
    await this.#store(host, call)
    Object.assign(call, { stage: 'asked', wasAsked: true })
    return { call, isApart }
  }

  /** Hands over a stored call that a subagent now answers, and gives Treeline's id for it. */
  take(toolCallId: string): string | undefined {
    const call = this.#calls.get(toolCallId)
    if (call) this.forget(call)
    return call?.stage === 'announced' ? undefined : call?.id
  }

  isOpen(call: OpenCall): boolean {
    return [...this.#calls.values()].includes(call)
  }

  forget(call: OpenCall): void {
    call.live?.close()
    clearTimeout(call.timer)
    for (const [key, each] of this.#calls) if (each === call) this.#calls.delete(key)
  }

  async start(host: Host, call: OpenCall): Promise<void> {
    await this.#store(host, call)
    call.stage = 'started'
    await host.startCall(call.id)
  }

  async #stream(host: Host, part: 'thinking' | 'text', { content, messageId }: ContentChunk): Promise<void> {
    const text = textOf([contentOf(content)])
    const isNew = messageId !== this.#messageId || part === 'thinking'
    if (text === '') return
    if (isNew && this.#draft.text) await this.flush(host)
    this.#messageId = messageId
    this.#draft[part] += text
    if (this.#draft[part].length > LIMITS.replyChars) this.#context.connection.flood()
    else await host.stream({ thinking: '', text: '', [part]: text })
  }

  #track(update: ToolCallUpdate): OpenCall {
    const known = this.#calls.get(update.toolCallId)
    const report = merged(known?.report, update)
    const call = known ?? { id: `call_${randomUUID()}`, stage: 'announced', report, chars: 0 }
    clearTimeout(call.timer)
    this.#calls.set(update.toolCallId, Object.assign(call, { report, chars: JSON.stringify(report).length }))
    const held = [...this.#calls.values()].reduce((sum, { chars }) => sum + chars, 0)
    if (this.#calls.size > LIMITS.openCalls || held > LIMITS.openCallChars) this.#context.connection.flood()
    return call
  }

  async #progress(host: Host, update: ToolCallUpdate): Promise<void> {
    const call = this.#track(update)
    const { status } = call.report
    const printed = outputOf(update)
    if (printed) (call.live ??= new LiveOutput((patch) => host.showOutput(call.id, patch))).write(printed)
    if (status === 'completed' || status === 'failed') return this.#finish(host, call)
    const isWaiting = (): boolean =>
      this.isOpen(call) && (call.stage === 'announced' || call.stage === 'stored')
    if (!isWaiting() || !isDescribed(call.report)) return
    const start = async (): Promise<void> => {
      if (isWaiting()) await this.write((run) => this.start(run.host, call))
    }
    // A command that keeps printing would put the timer off for ever.
    if (call.report.output) await start()
    else call.timer = setTimeout(() => void this.#context.connection.inOrder(start), SETTLE_MS)
  }

  /** The calls that were announced before it come first, if they are ready. */
  async #store(host: Host, call: OpenCall): Promise<void> {
    for (const each of this.#calls.values()) {
      if (each.stage === 'announced' && (each === call || isDescribed(each.report))) {
        each.stage = 'stored'
        await this.flush(host, { id: each.id, ...callOf(each.report, this.#context.cwd) })
      }
      if (each === call) return
    }
  }

  async #finish(host: Host, call: OpenCall): Promise<void> {
    const { cwd, title, agentMode } = this.#context
    const { id, report } = call
    await this.#store(host, call)
    this.forget(call)
    const content = resultOf(report)
    const hasFailed = report.status === 'failed'
    const denial = hasFailed ? denialOf(call, textOf(content), { title, agentMode: agentMode() }) : undefined
    const diff = hasFailed ? undefined : (call.preview ?? diffOf(report.diffs, cwd))
    const screen = call.live?.drawn()
    const stored = denial
      ? host.deny(id, { ...denial, input: callOf(report, cwd).input })
      : host.finishCall({
          kind: 'result',
          callId: id,
          status: hasFailed ? 'error' : 'ok',
          content,
          diff,
          screen,
        })
    // The user may have answered its prompt in the same moment, which gave it a result already.
    await (call.stage === 'asked' ? stored.catch(() => undefined) : stored)
  }

  async #recordPlan(host: Host, entries: PlanEntry[]): Promise<void> {
    const marks = { pending: '[ ]', in_progress: '[>]', completed: '[x]' }
    const list = entries.map(({ content, status }) => `${marks[status]} ${content}`).join('\n')
    if (list === this.#plan || list === '') return
    this.#plan = list
    const id = `call_${randomUUID()}`
    const todos = entries.map(({ content, status }) => ({ content, status }))
    const description = (entries.find(({ status }) => status === 'in_progress') ?? entries.at(-1))?.content
    await this.flush(host, { id, name: 'TodoWrite', input: { description, todos } })
    await host.finishCall(textResult(id, 'ok', list))
  }

  async #recordCompaction(update: Extract<SessionUpdate, { compactionId: string }>): Promise<void> {
    if (update.compactionId !== this.#compaction.id)
      this.#compaction = { id: update.compactionId, summary: '', isStored: false }
    const compaction = this.#compaction
    if (update.sessionUpdate === 'compaction_summary_chunk') {
      compaction.summary += textOf([contentOf(update.content)])
      if (compaction.summary.length > LIMITS.replyChars) this.#context.connection.flood()
    } else if (update.status === 'failed' && update.error) {
      await this.append(notice('warning', verbatim(update.error)))
    } else if (update.status === 'completed' && !compaction.isStored) {
      compaction.isStored = true
      const summary = update.summary ? textOf(update.summary.map(contentOf)) : compaction.summary
      await this.append({ kind: 'compaction', trigger: 'auto', summary, tokensBefore: this.#contextTokens })
    }
  }
}
