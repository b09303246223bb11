import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import type {
  SessionMessage,
  SessionMessageChunk,
  StateUpdate,
  SubagentUpdate,
} from '@agentclientprotocol/sdk/unstable'
import { coded, word } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { isLaunchReceipt } from '#shared/tool-calls'
import { summarised, textOf, textResult, type ResultEntry } from '#shared/transcript'
import type { Outcome } from '../host'
import { contentOf } from './calls'
import { LIMITS } from './limits'
import { outcomeOf } from './outcome'
import { Recorder, type RecorderContext, type Run } from './recorder'

/** How long a new subagent's row waits for its task, which comes in a message of its own. */
const TASK_WAIT_MS = 200

interface Subagent {
  recorder: Recorder
  parent: Recorder
  /** All that its parent has said of it. */
  about: SubagentUpdate
  isShown: boolean
  isWorking: boolean
  /** It has been told to stop, and has yet to say that it is idle. */
  isCancelling?: boolean
  /** The parent's call that stands for it, for as long as the parent seems to wait. */
  callId?: string
  lastMessageId?: string
  outcome?: Outcome
  endRun?: (outcome: Outcome) => void
}

export interface SubagentEvents {
  /** One has ended, so its parent may have more to say. */
  ended: () => void
  /** One can be cancelled by itself. */
  cancellable: () => Promise<void>
  /** One has a run, which hears of the user's changes to the session. */
  attached: (run: Run) => void
}

/** The child sessions of one process, at every depth. Each is shown as an `Agent` call and a subagent. */
export class Subagents {
  readonly #context: RecorderContext
  readonly #events: SubagentEvents
  readonly #all = new Map<string, Subagent>()
  readonly #ended: Promise<unknown>

  constructor(context: RecorderContext, events: SubagentEvents) {
    this.#context = context
    this.#events = events
    const { signal } = context.connection
    this.#ended = once(signal, 'abort')
    signal.addEventListener('abort', () => {
      for (const child of this.#all.values()) child.endRun?.(context.connection.ending)
    })
  }

  get areWorking(): boolean {
    return [...this.#all.values()].some(({ isWorking }) => isWorking)
  }

  has(sessionId: string): boolean {
    return this.#all.has(sessionId)
  }

  /** The recorder for what a child says or does. */
  async recorderOf(sessionId: string): Promise<Recorder | undefined> {
    const child = this.#all.get(sessionId)
    if (child) await this.#show(child)
    return child?.recorder
  }

  async update(parent: Recorder, update: SubagentUpdate): Promise<void> {
    const { connection } = this.#context
    const { sessionId, state, capabilities } = update
    if (sessionId === parent.sessionId) return
    const child = this.#all.get(sessionId) ?? this.#add(parent, update)
    if (this.#all.size > LIMITS.subagents) connection.flood()
    child.about = { ...child.about, ...update }
    if (capabilities?.cancel) await this.#events.cancellable()
    if (state?.state === 'idle') {
      child.isCancelling = false
      if (child.isWorking) await this.#end(child, state)
    } else if (state && state.state !== 'unknown' && !child.isWorking && !child.isCancelling) {
      // Its parent has given it more to do. Only a new call brings back one that was stopped or has failed.
      const isWakeable = child.outcome?.phase === 'completed'
      Object.assign(child, { isWorking: true, outcome: undefined })
      if (!isWakeable || !(await child.recorder.wake())) this.#showSoon(child)
    }
  }

  /** A message between agents is sent on both their sessions, and is stored on the recipient's. */
  async message(
    sessionId: string,
    lead: Recorder,
    message: SessionMessage | SessionMessageChunk,
  ): Promise<void> {
    const content = [message.content ?? []].flat().map(contentOf)
    const { senderSessionId, recipientSessionId, senderMessageId } = message as SessionMessage
    const recipient = this.#all.get(recipientSessionId ?? sessionId)
    if (content.length === 0 || isLaunchReceipt(textOf(content))) return
    if (recipient && !recipient.isShown) {
      recipient.lastMessageId = message.messageId
      return this.#show(recipient, textOf(content))
    }
    const isStored = recipient?.lastMessageId === (senderMessageId ?? message.messageId)
    if ((recipientSessionId ?? sessionId) !== sessionId || isStored) return
    const sender = this.#all.get(senderSessionId ?? '')
    if (sender?.recorder.run) await sender.recorder.write(({ host }) => sender.recorder.flush(host))
    // A report that repeats the child's last words is in its call's result, and in its own transcript.
    if (sender?.recorder.lastText === textOf(content)) return
    const origin = recipient && recipient.parent.sessionId === senderSessionId ? 'task' : 'agent'
    await (recipient?.recorder ?? lead).append({ kind: 'message', origin, content })
  }

  /** The parent has gone on, so the children that it seemed to wait for are in the background. */
  async release(parent: Recorder): Promise<void> {
    for (const child of this.#all.values()) {
      if (child.parent !== parent) continue
      await this.#show(child)
      if (!child.callId) continue
      await this.#answerCall(child, (callId) => ({
        ...textResult(callId, 'ok', 'The subagent works in the background.'),
        ...summarised(coded('summary.background')),
      }))
      await child.recorder.write(({ host }) => host.remember({ background: true }))
    }
  }

  /** A run of a child, until the agent says that it is idle. An idle one is run when its own children end. */
  async run(sessionId: string, run: Run): Promise<Outcome> {
    const { connection } = this.#context
    const child = this.#all.get(sessionId)
    if (!child || connection.signal.aborted) return connection.ending
    const { promise, resolve } = Promise.withResolvers<Outcome>()
    child.endRun = resolve
    child.recorder.attach(run)
    this.#events.attached(run)
    const stop = (): void => {
      this.#stop(child)
      resolve(outcomeOf('cancelled', ''))
    }
    run.signal.addEventListener('abort', stop)
    if (run.signal.aborted) stop()
    const giveUp = async (): Promise<void> => {
      if (child.outcome && child.endRun === resolve) await this.#finishRun(child, child.outcome)
    }
    const timer = child.isWorking
      ? undefined
      : setTimeout(() => void connection.inOrder(giveUp), LIMITS.quietMs)
    const outcome = await promise
    clearTimeout(timer)
    run.signal.removeEventListener('abort', stop)
    // Only a child whose process has ended is still attached here.
    if (child.recorder.run === run) await child.recorder.flush(run.host)
    child.recorder.detach(run)
    return outcome
  }

  #add(parent: Recorder, about: SubagentUpdate): Subagent {
    const recorder = new Recorder(about.sessionId, this.#context)
    const child = { recorder, parent, about, isShown: false, isWorking: true }
    this.#all.set(about.sessionId, child)
    this.#showSoon(child)
    return child
  }

  #showSoon(child: Subagent): void {
    child.isShown = false
    setTimeout(() => void this.#context.connection.inOrder(() => this.#show(child)), TASK_WAIT_MS)
  }

  async #show(child: Subagent, task?: string): Promise<void> {
    if (child.isShown) return
    child.isShown = true
    const { sessionId: outsideId, title, description: role } = child.about
    const type = role && /^[\w:-]{1,64}$/.test(role) ? role : 'subagent'
    const prompt = task ?? role ?? title ?? type
    const description = oneLine(title ?? prompt, 120)
    // The agent may have asked for permission to start it, which made a call already.
    const askedId = child.parent.take(child.lastMessageId ?? '')
    const callId = askedId ?? `call_${randomUUID()}`
    const isAdded = await child.parent.write(async ({ host }) => {
      const input = { description, prompt, subagent_type: type }
      if (!askedId) await child.parent.flush(host, { id: callId, name: 'Agent', input })
      const started = Promise.withResolvers<undefined>()
      await host.child(
        { outsideId, callId, type, description, task: prompt, background: false },
        (own, signal) => {
          started.resolve(undefined)
          return this.run(outsideId, { host: own, signal })
        },
      )
      await Promise.race([started.promise, this.#ended])
      return true
    })
    if (isAdded) child.callId = callId
    else this.#stop(child)
  }

  async #end(child: Subagent, { stopReason }: StateUpdate & { stopReason?: unknown }): Promise<void> {
    await this.#show(child)
    await this.release(child.recorder)
    await child.recorder.write(({ host }) => child.recorder.endTurn(host))
    await this.#finishRun(
      child,
      outcomeOf(typeof stopReason === 'string' ? stopReason : 'end_turn', child.recorder.lastText),
    )
  }

  async #finishRun(child: Subagent, outcome: Outcome): Promise<void> {
    const { run } = child.recorder
    Object.assign(child, { isWorking: false, outcome })
    this.#events.ended()
    await this.#answerCall(child, (callId) => resultFor(callId, outcome))
    if (run) child.recorder.detach(run)
    child.endRun?.(outcome)
  }

  #stop(child: Subagent): void {
    const { connection } = this.#context
    const outcome = outcomeOf('cancelled', '')
    if (child.isWorking) {
      child.isCancelling = true
      connection.agent.notify('session/cancel', { sessionId: child.about.sessionId }).catch(() => undefined)
    }
    Object.assign(child, { isWorking: false, outcome })
    this.#events.ended()
    void connection.inOrder(() => this.#answerCall(child, (callId) => resultFor(callId, outcome)))
  }

  async #answerCall(child: Subagent, result: (callId: string) => ResultEntry): Promise<void> {
    const { callId, parent } = child
    child.callId = undefined
    // An interrupt of the parent has closed the call already.
    if (callId) await parent.run?.host.finishCall(result(callId)).catch(() => undefined)
  }
}

function resultFor(callId: string, outcome: Outcome): ResultEntry {
  return 'result' in outcome
    ? textResult(callId, 'ok', outcome.result)
    : textResult(callId, 'error', word(outcome.why))
}
