import type {
  InitializeResponse,
  SessionNotification,
  SessionUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { codedOf } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import type { Offer } from '#shared/offer'
import { notice, shownText, systemMessage, type MessageEntry } from '#shared/transcript'
import type { Host, Mail, Outcome, RunSettings, SessionHost, UsageReport, RunningCommand } from '../host'
import type { AgentContext, Program, SessionContext } from '../runtime'
import type { Connection } from './connection'
import { forksAtMessage, inProtocolTerms, runsHooks, type Activity } from './extensions'
import { LIMITS } from './limits'
import type { Opened } from './open-session'
import { Outbox } from './outbox'
import { explain, outcomeOf } from './outcome'
import { Recorder, type Run } from './recorder'
import type { RequestContext } from './requests'
import type { MadeToAsk } from './rules'
import { Settings } from './settings'
import { SettingsSync } from './settings-sync'
import type { Spending } from './spending'
import { Subagents } from './subagents'
import { SPEECH, Turns, type TurnEvents } from './turns'

export interface AgentSetup {
  session: SessionContext
  sessionHost: SessionHost
  program: Program
  agent: AgentContext
}

/** What an agent may report before its session is open. */
export interface Extras extends Pick<Offer, 'commands' | 'limits'> {
  spending: Spending
}

interface Parts extends AgentSetup {
  connection: Connection
  offered: InitializeResponse
  opened: Opened
  extras: Extras
  asking: MadeToAsk | undefined
  /** What the first prompt starts with. */
  history: string
}

/**
 * One process of an outside agent, and the one session that Treeline prompts in it. That session's agent is here
 * called the lead, though it may be a fork or a retry. It lasts for any number of runs, until it is idle or fails.
 */
export class Conversation {
  readonly subagents: Subagents
  readonly requests: RequestContext
  readonly sync: SettingsSync
  readonly #parts: Parts
  readonly #lead: Recorder
  readonly #settings: Settings
  readonly #turns: Turns
  readonly #outbox: Outbox
  /** Set once the open turn has had a refusal that may end it. */
  #refusal: { goOn: Coded | undefined } | undefined
  #outcome: Outcome | undefined
  /** The last result for the session's JSON Schema, which the agent has checked against it. */
  #output: unknown
  /** The lead's last, which takes usage even after its run. */
  #host: Host | undefined
  #changed = Promise.withResolvers<undefined>()
  #idleTimer: NodeJS.Timeout | undefined
  #commands = 0

  constructor(parts: Parts) {
    const { connection, opened, offered, agent, session, sessionHost, asking } = parts
    const { title } = parts.program
    const context = {
      connection,
      title,
      cwd: agent.cwd,
      model: () => parts.extras.spending.model ?? this.#settings.model,
      agentMode: () => this.#settings.agentMode,
      wake: (sessionId: string) => sessionHost.wake(session.rootId, sessionId),
    }
    this.#parts = parts
    this.#lead = new Recorder(opened.sessionId, context)
    this.#settings = new Settings(connection, opened.sessionId, title, asking?.mode)
    this.#settings.learn(opened)
    this.sync = new SettingsSync({
      ...parts,
      settings: this.#settings,
      lead: this.#lead,
      speaksForSession: agent.id === session.leadId,
    })
    this.#turns = new Turns(connection, opened.sessionId, {
      ended: (ending) => this.#endTurn(ending),
      isOccupied: () => !this.#lead.run || this.#lead.hasOpenCalls || this.subagents.areWorking,
      changed: () => this.#changed.resolve(undefined),
    })
    this.#outbox = new Outbox({ ...parts, title, lead: this.#lead, turns: this.#turns })
    this.subagents = new Subagents(context, {
      ended: () => this.#turns.expect(),
      cancellable: () => this.sync.publish('stopChild'),
      attached: (run) => {
        clearTimeout(this.#idleTimer)
        this.#changed.resolve(undefined)
        void this.#followChild(run)
      },
    })
    this.requests = {
      connection,
      judge: {
        context: session,
        agent,
        title,
        asksForTreeline: asking?.isForTreeline,
        runsHooks: runsHooks(offered),
      },
      recorderOf: (sessionId) => this.#recorderOf(sessionId),
      tell: (note) => sessionHost.tell(agent.id, note),
      refusing: (recorder, goOn) => {
        if (recorder === this.#lead) this.#refusal = { goOn }
      },
      answered: (recorder) => {
        if (recorder === this.#lead) this.#turns.expect()
      },
    }
    if (offered.agentCapabilities?.sessionCapabilities?.fork) void this.sync.publish('fork')
    if (forksAtMessage(offered)) void this.sync.publish('rewind')
    connection.signal.addEventListener('abort', () => {
      clearTimeout(this.#idleTimer)
      this.#changed.resolve(undefined)
      this.#reportCommands([]).catch(() => undefined)
    })
  }

  /** How it ended, once its process is gone or going. */
  get ending(): Outcome | undefined {
    const { connection } = this.#parts
    return connection.signal.aborted ? connection.ending : undefined
  }

  close(): Promise<void> {
    return this.#parts.connection.close()
  }

  /** Advances the lead until it has nothing more to say. With `isResumed`, it is first told to go on. */
  async run(run: Run, isResumed: boolean): Promise<Outcome> {
    const { connection, program, offered } = this.#parts
    let deadline: NodeJS.Timeout | undefined
    const interrupt = (): void => {
      this.#changed.resolve(undefined)
      deadline = setTimeout(() => void this.close(), LIMITS.cancelMs)
    }
    clearTimeout(this.#idleTimer)
    this.#host = run.host
    this.#outcome = undefined
    this.#lead.attach(run)
    run.signal.addEventListener('abort', interrupt)
    try {
      return await this.#drive(run, isResumed)
    } catch (error) {
      if (run.signal.aborted) {
        await this.#turns.cancel()
        if (this.ending) await this.close()
        return outcomeOf('cancelled', '')
      }
      const ending = this.ending ?? { phase: 'failed', why: explain(error, program, offered) }
      await Promise.all([connection.close(), this.#lead.flush(run.host)])
      return ending
    } finally {
      clearTimeout(deadline)
      run.signal.removeEventListener('abort', interrupt)
      this.#outbox.runEnded()
      this.#lead.detach(run)
      this.#closeWhenIdle()
    }
  }

  update({ sessionId, update: sent }: SessionNotification): Promise<void> {
    const update = inProtocolTerms(sent)
    return this.#parts.connection.inOrder(async () => {
      this.#turns.heard()
      const isLead = sessionId === this.#lead.sessionId
      if (update.sessionUpdate === 'session_message' || update.sessionUpdate === 'session_message_chunk')
        return this.subagents.message(sessionId, this.#lead, update)
      const recorder = await this.#recorderOf(sessionId)
      if (!recorder) return
      if (update.sessionUpdate === 'subagent_update') return this.subagents.update(recorder, update)
      if (update.sessionUpdate === 'agent_message_chunk') await this.subagents.release(recorder)
      if (isLead && (await this.#outbox.follow(update))) this.#changed.resolve(undefined)
      await recorder.record(update)
      if (isLead) await this.#learn(update)
    })
  }

  activity(activity: Activity): Promise<void> {
    const { state, command_uuid: queuedId, tasks, original_model: model, fallback_model: fallback } = activity
    const { connection, extras, session } = this.#parts
    return connection.inOrder(async () => {
      for (const used of extras.spending.activity(activity, session.models, this.#settings.model))
        await this.#host?.usage(used)
      if (model && fallback)
        await this.#parts.sessionHost.note(
          this.#parts.agent.id,
          notice('warning', coded('fallback.inAgent', { model, fallback })),
        )
      this.#output = activity.structured_output ?? this.#output
      if (queuedId) await this.#outbox.followQueue(queuedId, state)
      else if (state) this.#turns.reportState(state)
      if (!tasks) return
      const running = tasks
        .filter(({ task_type, ambient }) => task_type !== 'local_agent' && !ambient)
        .map(({ task_id: id, description }) => ({ id, command: description ?? id }))
      // The run keeps the process open for the lead's answer to the command that has ended.
      if (running.length < this.#commands) {
        await this.#lead.wake()
        this.#turns.expect()
      }
      await this.#reportCommands(running)
    })
  }

  /** For an agent that itemizes its requests. */
  count(used: UsageReport): Promise<void> {
    return this.#parts.connection.inOrder(() => this.#host?.usage(used))
  }

  async #drive(run: Run, isResumed: boolean): Promise<Outcome> {
    const { host, signal } = run
    const { connection, agent } = this.#parts
    let { mail, settings } = await host.receive()
    await this.sync.apply(host, settings, this.#outbox.hasPrompted || agent.outsideId !== null)
    if (isResumed) await this.#prompt(host, systemMessage(coded('acp.goOn')))
    let news: Promise<void> | undefined
    for (;;) {
      this.#changed = Promise.withResolvers()
      signal.throwIfAborted()
      connection.signal.throwIfAborted()
      if (mail && this.#canTake(mail)) {
        const taken = mail
        mail = undefined
        if (taken.message.kind !== 'message') continue
        if (!this.#turns.isPrompted) await this.#prompt(host, taken.message, taken)
        else if (!(await this.#outbox.offer(host, taken.message, taken))) mail = taken
        continue
      }
      const outcome = this.#isAtWork ? undefined : await connection.inOrder(() => this.#finish(run))
      if (outcome) return outcome
      news ??= host.receive(settings, mail?.id).then(async (latest) => {
        if (this.#lead.run !== run) return
        await this.sync.apply(host, latest.settings, true)
        ;({ mail, settings } = latest)
        news = undefined
        this.#changed.resolve(undefined)
      })
      await Promise.race([news, this.#changed.promise])
    }
  }

  /** Whether a rewind has taken the agent out of this session. */
  isLeftBy({ outsideId }: AgentContext): boolean {
    return (
      (this.#outbox.hasPrompted || this.#parts.agent.outsideId !== null) &&
      outsideId !== this.#parts.opened.sessionId
    )
  }

  get #isAtWork(): boolean {
    return this.#turns.isUnderWay(this.subagents.areWorking || this.#commands > 0) || this.#lead.hasOpenCalls
  }

  /** A message that steers a turn that a refusal ends would end with it. */
  #canTake(mail: Mail): boolean {
    return (
      !this.#turns.isPrompted || (!this.#refusal && this.#outbox.canOffer(mail, this.subagents.areWorking))
    )
  }

  async #prompt(host: Host, message: MessageEntry, mail?: Mail): Promise<void> {
    const { program, extras } = this.#parts
    if (!(await this.#outbox.prompt(host, message, mail))) return
    this.#output = undefined
    if (program.reportsNoCost) await host.usage(extras.spending.unknown(this.#settings.model))
  }

  async #endTurn(ending: Parameters<TurnEvents['ended']>[0]): Promise<void> {
    const { program, offered, extras, session, sessionHost, agent } = this.#parts
    if (this.#lead.run) await this.#lead.write(({ host }) => this.#lead.endTurn(host))
    if ('error' in ending) {
      this.#outcome = { phase: 'failed', why: explain(ending.error, program, offered) }
    } else {
      const { stopReason } = ending.response
      const used = extras.spending.turn(ending.response, this.#settings.model)
      if (used) await this.#host?.usage(used)
      if (stopReason === 'end_turn') await this.#outbox.turnCompleted()
      const refusal = stopReason === 'cancelled' ? this.#refusal : undefined
      if (refusal) await this.#outbox.turnRefused()
      this.#outcome = stopReason === 'end_turn' || refusal ? undefined : outcomeOf(stopReason, '')
      if (used?.costUsd === null && session.options.maxBudgetUsd !== undefined)
        this.#outcome ??= { phase: 'failed', why: coded('acp.budgetUnheld', { agent: program.title }) }
      if (refusal?.goOn && this.#lead.run) await sessionHost.tell(agent.id, refusal.goOn)
    }
    this.#refusal = undefined
  }

  async #finish(run: Run): Promise<Outcome | undefined> {
    if (this.#isAtWork) return undefined
    await this.subagents.release(this.#lead)
    await this.#lead.write(({ host }) => this.#lead.flush(host))
    this.#lead.detach(run)
    return this.#outcome ?? this.#result()
  }

  #result(): Outcome {
    const { session, agent } = this.#parts
    if (!session.options.jsonSchema || agent.kind !== 'lead')
      return { phase: 'completed', result: this.#lead.lastText }
    if (this.#output !== undefined) return { phase: 'completed', result: JSON.stringify(this.#output) }
    // It gives its result once its subagents have reported.
    if (this.subagents.areWorking) return { phase: 'completed', result: '' }
    return { phase: 'failed', why: coded('failure.noStructuredOutput') }
  }

  #closeWhenIdle(): void {
    if (this.ending || this.subagents.areWorking || this.#commands > 0) return
    // After a failure the next message gets a new process, which knows of a sign-in made meanwhile.
    if (this.#outcome?.phase === 'failed') void this.close()
    else this.#idleTimer = setTimeout(() => void this.close(), LIMITS.idleMs)
  }

  /** While the lead only waits, it is its subagents' runs that hear of a new mode. */
  async #followChild({ host }: Run): Promise<void> {
    const { connection, sessionHost, agent } = this.#parts
    let known: RunSettings | undefined
    try {
      for (;;) {
        // This fails once the child's run is over.
        const news = await host.receive(known).catch(() => undefined)
        if (!news) return
        const { mail, settings } = news
        if (known && settings.mode !== known.mode && !this.#lead.run) this.sync.enforce(settings.mode)
        known = settings
        // Only the note of an allowed call comes this way, and only the lead can be spoken to.
        if (mail && (await host.deliver(mail, []).catch(() => false)) && mail.message.kind === 'message')
          await sessionHost.tell(agent.id, coded('acp.callAllowed', { note: shownText(mail.message) }))
      }
    } catch (error) {
      connection.fail(codedOf(error))
    }
  }

  async #learn(update: SessionUpdate): Promise<void> {
    if (SPEECH.includes(update.sessionUpdate) && !this.#lead.run && !this.#turns.isPrompted) {
      // It was stopped, and has gone on by itself.
      void this.#turns.cancel()
    } else if (SPEECH.includes(update.sessionUpdate) || update.sessionUpdate === 'tool_call_update') {
      if (this.#lead.run) this.#turns.spoke()
    } else if (update.sessionUpdate === 'usage_update') {
      const used = this.#parts.extras.spending.cost(update, this.#settings.model)
      if (used) await this.#host?.usage(used)
      if (update.cost) this.#turns.reportCost()
    } else {
      await this.sync.learn(update)
    }
  }

  async #reportCommands(running: RunningCommand[]): Promise<void> {
    if (running.length === 0 && this.#commands === 0) return
    this.#commands = running.length
    await this.#parts.sessionHost.commandsChanged(this.#parts.agent.id, running)
  }

  #recorderOf(sessionId: string): Promise<Recorder | undefined> {
    return sessionId === this.#lead.sessionId
      ? Promise.resolve(this.#lead)
      : this.subagents.recorderOf(sessionId)
  }
}
