import type {
  InitializeResponse,
  SessionNotification,
  SessionUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { codedOf } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import type { Offer } from '#shared/offer'
import { parseCommand } from '#shared/slash-commands'
import { notice, shownText, systemMessage, textOf, type MessageEntry } from '#shared/transcript'
import type { Host, Mail, Outcome, RunSettings, SessionHost, UsageReport, RunningCommand } from '../host'
import type { AgentContext, Program, SessionContext } from '../runtime'
import type { Connection } from './connection'
import {
  canSteer,
  forksAtMessage,
  inProtocolTerms,
  reportsReading,
  runsHooks,
  type Activity,
} from './extensions'
import { LIMITS } from './limits'
import { Offers, type Offered } from './offers'
import type { Opened } from './open-session'
import { explain, outcomeOf } from './outcome'
import { outgoing } from './outgoing'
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
  readonly #offers: Offers
  #hasPrompted = false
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
    this.#offers = new Offers(reportsReading(offered))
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
    const { signal, hasFailed } = this.#parts.connection
    return signal.aborted
      ? { phase: hasFailed ? 'failed' : 'stopped', why: codedOf(signal.reason) }
      : undefined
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
      // The supervisor settles those that the run leaves unread.
      this.#offers.take()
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
      if (isLead) await this.#followOffers(update)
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
      if (queuedId) await this.#markRead(this.#offers.report(queuedId, state))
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
    await this.sync.apply(host, settings, this.#hasPrompted || agent.outsideId !== null)
    if (isResumed) await this.#prompt(run, systemMessage(coded('acp.goOn')))
    let news: Promise<void> | undefined
    for (;;) {
      this.#changed = Promise.withResolvers()
      signal.throwIfAborted()
      connection.signal.throwIfAborted()
      if (mail && this.#canTake(mail)) {
        const taken = mail
        mail = undefined
        if (taken.message.kind !== 'message') continue
        if (!this.#turns.isPrompted) await this.#prompt(run, taken.message, taken)
        else if (!(await this.#steer(run, taken.message, taken))) mail = taken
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
      (this.#hasPrompted || this.#parts.agent.outsideId !== null) &&
      outsideId !== this.#parts.opened.sessionId
    )
  }

  get #isAtWork(): boolean {
    return this.#turns.isUnderWay(this.subagents.areWorking || this.#commands > 0) || this.#lead.hasOpenCalls
  }

  /** A command is no steering, and a message that steers a turn that a refusal ends would end with it. */
  #canTake({ message }: Mail): boolean {
    if (!this.#turns.isPrompted) return true
    const isCommand = message.kind === 'message' && parseCommand(textOf(message.content)) !== undefined
    // A lead may wait for its subagents without a word.
    const isTime = this.#offers.canFollow || this.subagents.areWorking
    const isOpen = canSteer(this.#parts.offered) && this.#turns.isSteerable && isTime
    return isOpen && !isCommand && !this.#refusal
  }

  /** Starts a turn. The message is stored as read before it is sent, so that no crash can send it twice. */
  async #prompt({ host }: Run, message: MessageEntry, mail?: Mail): Promise<void> {
    const { connection, offered, opened, program, history } = this.#parts
    const { prompt, entries } = outgoing(message, offered, program.title)
    if (!this.#hasPrompted) await host.remember({ outsideId: opened.sessionId })
    const isRead = await connection.inOrder(() =>
      this.#lead.write(async () => {
        await this.#lead.flush(host)
        return mail ? host.deliver(mail, entries) : host.append(entries).then(() => true)
      }),
    )
    if (!isRead) return
    this.#offers.prompted()
    this.#turns.prompt(history && !this.#hasPrompted ? [{ type: 'text', text: history }, ...prompt] : prompt)
    this.#hasPrompted = true
    this.#lead.lastText = ''
    this.#output = undefined
    if (program.reportsNoCost) await host.usage(this.#parts.extras.spending.unknown(this.#settings.model))
  }

  /** Offers a message to the open turn. False if it is back in the queue, for the next. */
  async #steer({ host }: Run, message: MessageEntry, mail: Mail): Promise<boolean> {
    const { connection, offered, program } = this.#parts
    const { prompt, entries } = outgoing(message, offered, program.title)
    if (!(await host.offer(mail))) return true
    const offer = { mail, entries, isAccepted: false }
    const takeIt = (): Offered[] => this.#offers.take((each) => each === offer)
    this.#offers.add(offer)
    offer.isAccepted = this.#turns.isPrompted && (await this.#turns.steer(prompt))
    if (!offer.isAccepted) {
      takeIt()
      await host.putBack(mail)
    } else if (!this.#turns.isPrompted) {
      await connection.inOrder(() => this.#markRead(takeIt()))
    }
    return offer.isAccepted
  }

  async #followOffers(update: SessionUpdate): Promise<void> {
    const couldFollow = this.#offers.canFollow
    await this.#markRead(this.#offers.infer(update))
    if (this.#offers.canFollow && !couldFollow) this.#changed.resolve(undefined)
  }

  async #markRead(offers: Offered[]): Promise<void> {
    for (const { mail, entries } of offers) {
      await this.#lead.write(async ({ host }) => {
        await this.#lead.flush(host)
        await host.deliver(mail, entries)
      })
    }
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
      if (stopReason === 'end_turn') await this.#markRead(this.#offers.take(({ isAccepted }) => isAccepted))
      const refusal = stopReason === 'cancelled' ? this.#refusal : undefined
      for (const { mail } of refusal ? this.#offers.takeDropped() : [])
        await this.#lead.write(({ host }) => host.putBack(mail))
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
