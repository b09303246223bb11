import { EventEmitter } from 'node:events'
import { plainLine } from '#shared/commands'
import type { AgentId, SessionId } from '#shared/ids'
import { coded, verbatim, word, type Coded } from '#shared/language/coded'
import { isReported } from '#shared/sessions'
import { parseCommand } from '#shared/slash-commands'
import { tail } from '#shared/text'
import {
  notice,
  systemMessage,
  textBlock,
  textOf,
  textResult,
  withCode,
  type ResultEntry,
} from '#shared/transcript'
import type { QueuedMessage, Outcome } from '../../runtimes/host'
import { isRunning, type AgentRecord, type Phase } from '../store/agents'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { OpenCall } from '../store/transcripts'
import { reportOf, wordsOf } from './reports'
import type { Runs } from './runs'

interface LifecycleEvents {
  /** Emitted inside the transaction, so that a listener's writes commit with the change of phase. */
  entering: [before: AgentRecord, phase: Phase]
  /** It needs a run. */
  activated: [AgentRef]
  /** Its run must be aborted. */
  halted: [AgentRef]
  /** Its background commands must end, except those that are meant to outlive it. */
  dismissed: [AgentRef]
  /** Those must end too. */
  stopped: [AgentRef]
}

const MAX_PRINTED_CHARS = 20_000
const OUTCOME_UNKNOWN =
  'Interrupted, outcome unknown: Treeline stopped while this call was running. Check what it did before you repeat it.'

/**
 * The only writer of agents' phases. Every method is one transaction, so an ending, its report and the
 * parent's wake-up are never seen apart. It runs nothing: the dispatcher acts on its events after the commit.
 */
export class Lifecycle extends EventEmitter<LifecycleEvents> {
  readonly #store: Store
  readonly #runs: Runs

  constructor(store: Store, runs: Runs) {
    super()
    this.#store = store
    this.#runs = runs
  }

  /** Queues a message for the agent, and wakes it. */
  post(agent: AgentRef, message: QueuedMessage): void {
    this.#store.transaction(() => {
      this.#store.mail.post(agent, message)
      this.wake(agent.id)
    })
  }

  /** Makes an agent active. A `reported` one was started by its runtime, and is not dispatched. */
  wake(id: AgentId, { reported = false } = {}): void {
    this.#store.transaction(() => {
      const [agent, ...ancestors] = this.#store.agents.lineage(id)
      if (!agent || agent.phase === 'active') return
      this.#enter(agent, 'active', { dispatch: !reported })
      // Its ended ancestors wait again, since each will get a new report from below.
      for (const ancestor of ancestors) {
        if (isRunning(ancestor)) break
        this.#enter(ancestor, 'waiting')
      }
    })
  }

  expectsWakeUp(id: AgentId): boolean {
    return this.#store.agents.children(id).some(isRunning) || this.#store.mail.nextDue(id) !== undefined
  }

  /** Records the outcome of an agent's run. */
  finish(id: AgentId, outcome: Outcome): void {
    this.#store.transaction(() => {
      const agent = this.#store.agents.get(id)
      this.#settleOffers(agent)
      if (outcome.phase === 'handed-off') {
        this.#enter(agent, 'active')
      } else if ('why' in outcome) {
        const { phase, why } = outcome
        this.closeCalls(agent, verbatim('Interrupted: the agent ended before this call did.'))
        this.#store.transcripts.append(agent, [notice(phase === 'failed' ? 'error' : 'info', why)])
        this.#end(agent, phase, why)
        this.#report(id)
      } else {
        this.#endTurn(agent, 'completed', verbatim(outcome.result))
      }
    })
  }

  /** Gives an active agent a new run after the last one was lost with its process. */
  recover(agent: AgentRef): void {
    this.#store.transaction(() => {
      this.#store.transcripts.append(
        agent,
        this.runningCalls(agent.id).map((call) => this.#interruptedResult(agent, call, OUTCOME_UNKNOWN)),
      )
      this.#settleOffers(agent)
      this.#announce('activated', agent)
    })
  }

  /** The calls whose outcome would be unknown if the agent's worker ended now. */
  runningCalls(id: AgentId): OpenCall[] {
    return this.#store.transcripts.openCalls(id).filter((call) => this.#wasRunning(call))
  }

  /** Ends the agent, its subtree and their processes. `report: false` leaves its parent uninformed. */
  stop(id: AgentId, why: Coded, { report = true, byUser = false } = {}): void {
    // An idle teammate would otherwise keep its tasks, and be woken for the next.
    const isLive = (agent: AgentRecord): boolean =>
      isRunning(agent) || (agent.kind === 'teammate' && agent.phase === 'completed')
    this.#store.transaction(() => {
      const subtree = this.#store.agents.subtree(id)
      for (const agent of subtree) {
        if (isLive(agent)) {
          this.#halt(agent, why)
          this.#store.mail.dropHeld(agent)
          this.#end(agent, 'stopped', why)
        } else {
          this.closeCalls(agent, why)
        }
        this.#announce('stopped', agent)
        this.#announce('dismissed', agent)
      }
      const [target] = subtree
      if (!target || !isLive(target)) return
      if (byUser) this.#store.agents.update(target, { stoppedByUser: true })
      if (report && isRunning(target)) this.#report(id)
    })
  }

  /** Ends the current turn, with the subagents that it is blocked on. What runs in the background goes on. */
  interrupt(id: AgentId): void {
    const why = coded('stop.interrupted')
    this.#store.transaction(() => {
      const agent = this.#store.agents.get(id)
      if (agent.phase !== 'active') return
      for (const { childId } of this.#store.transcripts.openCalls(id)) {
        if (childId) this.stop(childId, why, { report: false })
      }
      const hadBegun = this.#store.transcripts.lastSeq(id) > 0
      this.#halt(agent, why)
      this.#endTurn(agent, 'stopped', why, { readsMail: hadBegun })
    })
  }

  /**
   * Interrupts every agent of an outside session, and tells those that Treeline started to go on. Their next
   * runs wait until they may spend again.
   */
  suspend(sessionId: SessionId, why: Coded): void {
    const { agents, sessions, transcripts, mail } = this.#store
    const { capabilities } = sessions.get(sessionId)
    this.#store.transaction(() => {
      const active = agents.inSession(sessionId).filter(({ phase }) => phase === 'active')
      const toResume = new Set(
        active.flatMap(
          ({ id }) => agents.lineage(id).find((each) => !isReported(each, capabilities))?.id ?? [],
        ),
      )
      for (const agent of agents.inSession(sessionId).filter(isRunning).reverse()) {
        const hasBegun = transcripts.lastSeq(agent.id) > 0
        if (agent.phase === 'active') this.#halt(agent, why)
        if (isReported(agent, capabilities)) this.#end(agent, 'stopped', why)
        if (!toResume.has(agent.id)) continue
        if (hasBegun) mail.post(agent, systemMessage(coded('told.goOn')))
        this.#enter(agent, 'active')
      }
    })
  }

  /** The agent ends only if it has no unread mail, and no child or timer is going to wake it. */
  #endTurn(agent: AgentRecord, phase: Phase, why: Coded, { readsMail = true } = {}): void {
    if (readsMail && this.#store.mail.unread(agent.id, 1).length > 0) {
      this.#enter(agent, 'active')
    } else if (this.expectsWakeUp(agent.id)) {
      this.#enter(agent, 'waiting')
    } else {
      this.#end(agent, phase, why)
      this.#report(agent.id)
    }
  }

  #halt(agent: AgentRecord, why: Coded): void {
    this.closeCalls(agent, why)
    this.#keepPartialReply(agent)
    this.#store.transcripts.append(agent, [notice('info', why)])
    this.#withdrawCompactions(agent)
    this.#settleOffers(agent)
    this.#announce('halted', agent)
  }

  /** Stores the reply that was cut short, since the user has read it and may refer to it. */
  #keepPartialReply(agent: AgentRecord): void {
    const { thinking = '', text = '' } = this.#runs.of(agent.id)?.draft ?? {}
    if ((thinking + text).trim() === '') return
    const content = text.trim() === '' ? [] : [textBlock(text.toWellFormed())]
    this.#store.transcripts.append(agent, [
      { kind: 'reply', content, model: agent.model, stopReason: null, cutShort: { thinking } },
    ])
  }

  /** A `/compact` stays in the mail until it is done, and would otherwise start over. */
  #withdrawCompactions(agent: AgentRef): void {
    for (const { id, message } of this.#store.mail.fromUser(agent.id)) {
      if (parseCommand(textOf(message.content))?.builtIn === 'compact') this.#store.mail.remove(agent, id)
    }
  }

  closeCalls(agent: AgentRef, why: Coded): void {
    for (const item of this.#store.items.ofAgent(agent.id)) {
      if (item.status === 'open' && item.kind !== 'denial') this.#store.items.resolve(item, 'cancelled')
    }
    const results = this.#store.transcripts
      .openCalls(agent.id)
      .map((call) =>
        this.#interruptedResult(
          agent,
          call,
          `${word(why)} ${call.startedAt ? 'The call may have done part of its work.' : 'The call did not run.'}`,
        ),
      )
    this.#store.transcripts.append(agent, results)
  }

  /** It keeps what the call printed, since the user has read that and may refer to it. */
  #interruptedResult(agent: AgentRef, { id }: OpenCall, note: string): ResultEntry {
    const run = this.#runs.of(agent.id)
    const output = run?.outputAwaitsHooks ? undefined : run?.outputs.get(id)
    if (!output?.lines.length) return textResult(id, 'interrupted', note)
    const printed = tail(output.lines.map(plainLine).join('\n'), MAX_PRINTED_CHARS)
    return {
      ...textResult(id, 'interrupted', `${note} The last that it printed:\n\n${printed}`),
      screen: { ...output, lines: [...output.lines, [], [{ text: `[${note}]` }]] },
    }
  }

  /** A call that waits for a child or a person is fully stored, so a crash does not affect it. */
  #wasRunning({ startedAt, childId, itemId }: OpenCall): boolean {
    return startedAt !== null && !childId && !(itemId && this.#store.items.get(itemId).status === 'open')
  }

  #enter(agent: AgentRecord, phase: 'active' | 'waiting', { dispatch = true } = {}): void {
    this.#store.agents.update(agent, { phase, result: null, why: null, endedAt: null, stoppedByUser: false })
    this.emit('entering', agent, phase)
    if (phase === 'active' && dispatch) this.#announce('activated', agent)
  }

  #end(agent: AgentRecord, phase: Phase, result: Coded): void {
    const why = withCode(result).coded ?? null
    this.#store.agents.update(agent, { phase, result: word(result), why, endedAt: Date.now() })
    this.emit('entering', agent, phase)
    if (phase !== 'completed') this.#setAsideMessages(agent)
    // A lead's background commands, such as a development server, outlive its turn for the user's sake.
    if (agent.parentId) this.#announce('dismissed', agent)
  }

  /** Queued messages were meant for the turn that ended, so they are not sent when the agent next resumes. */
  #setAsideMessages(agent: AgentRecord): void {
    const { mail, transcripts } = this.#store
    const queued = mail.fromUser(agent.id).filter(({ status }) => status === 'queued')
    // The session's first prompt stays queued, since it is the task.
    if (queued.length > 0 && !agent.parentId && transcripts.typedByUser(agent.id, 1).length === 0)
      queued.shift()
    if (queued.length === 0) return
    for (const { id } of queued) mail.markUnsent(agent, id)
    transcripts.append(agent, [notice('info', coded('notice.unsent', { count: queued.length }))])
  }

  /** Nobody knows whether the agent took what it was being offered, so only the user sends their message again. */
  #settleOffers(agent: AgentRef): void {
    const { mail, transcripts } = this.#store
    for (const id of mail.offered(agent.id)) {
      mail.attributeNote(id)
      if (mail.fromUser(agent.id).some((each) => each.id === id)) {
        mail.markUnsent(agent, id)
        transcripts.append(agent, [notice('warning', coded('notice.unconfirmed'))])
      } else {
        mail.requeue(agent, id)
      }
    }
  }

  #report(id: AgentId): void {
    const [agent, parent] = this.#store.agents.lineage(id)
    if (!agent || !parent) return
    // A runtime that starts its own children also reports to their parents. Retries and forks are the supervisor's.
    if (isReported(agent, this.#store.sessions.get(agent.sessionId).capabilities)) {
      if (parent.phase === 'waiting' && !this.expectsWakeUp(parent.id)) this.wake(parent.id)
      return
    }
    const denials = this.#store
      .denialsBelow(id)
      .filter((item) => item.status !== 'allowed' && item.status !== 'retried')
      .filter((item) => item.status === 'open' || item.agentId === id)
    const { definition } = this.#store.agents.brief(id)
    const replies = this.#store.transcripts.takeUnreported(id)
    // An output extractor has already chosen what the caller gets, so no other reply is added.
    const words = wordsOf(agent, agent.kind === 'tool' && definition?.outputExtractor ? [] : replies)
    const report = reportOf({ agent, words, denials, oneShot: definition?.oneShot ?? false })
    const call = this.#store.transcripts.callAwaiting(id)
    if (call) {
      this.#store.transcripts.append(parent, [
        { ...textResult(call.id, agent.phase === 'completed' ? 'ok' : 'error', report), from: id },
      ])
    } else {
      const content = [textBlock(`[Treeline] An agent's report, not a message from the user.\n${report}`)]
      this.post(parent, { kind: 'message', origin: 'report', from: id, content, display: words })
    }
  }

  #announce(event: Exclude<keyof LifecycleEvents, 'entering'>, agent: AgentRef): void {
    this.#store.afterCommit(() => this.emit(event, agent))
  }
}
