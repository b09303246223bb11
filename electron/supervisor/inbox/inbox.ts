import { TreelineError } from '#shared/errors'
import { callKey, canBeAllowed, isPermissionItem, type Item, type ItemOf } from '#shared/inbox'
import { plural } from '#shared/text'
import { systemMessage, textBlock, textResult, type ResultEntry } from '#shared/transcript'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import { settleAttempts } from './calls'
import type { Lifecycle } from '../agents/lifecycle'
import { effectiveMode } from '../agents/permission-state'
import type { Budgets } from '../spending/budgets'

function agentOf({ agentId, sessionId }: Item): AgentRef {
  return { id: agentId, sessionId }
}

/** How a note follows what the agent is told of the user's decision. */
function quoted(note: string | undefined): string {
  return note ? `\nThey said: ${note}` : ''
}

function conflict(message: string): TreelineError {
  return new TreelineError('conflict', message)
}

/** The user's answers. Each commits with its consequence; the agent that waits finds it in the store. */
export class Inbox {
  readonly #store: Store
  readonly #lifecycle: Lifecycle
  readonly #budgets: Budgets

  constructor(store: Store, lifecycle: Lifecycle, budgets: Budgets) {
    this.#store = store
    this.#lifecycle = lifecycle
    this.#budgets = budgets
  }

  allow(item: Item, scope: 'once' | 'session', note?: string): void {
    this.#settle(item, () => {
      if (item.kind === 'question') throw conflict('This is a question. Answer it, or deny it.')
      if (!canBeAllowed(item))
        throw conflict(`Only a change to its ${item.cause} can allow this call. ${item.reason}`)
      if (scope === 'session') this.#grant(item)
      this.#store.items.resolve(item, 'allowed', note)
      if (item.type === 'limit') this.#budgets.extend(item)
      if (item.kind === 'denial') this.#replay(item)
      if (isPermissionItem(item)) settleAttempts(this.#store, item)
      if (item.kind === 'plan') this.#approvePlan(item, note)
      else if (note) this.#passOn(item, note)
    })
  }

  deny(item: Item, note: string | undefined): void {
    const reply = note ?? null
    const said = quoted(note)
    this.#settle(item, () => {
      const { items, sessions } = this.#store
      switch (item.type) {
        case 'denial':
          items.resolve(item, 'dismissed')
          return
        case 'permission':
          items.refuse(item, reply)
          this.#answerCall(
            item,
            'denied',
            `Permission denied. The user refused this call. Do not try for the same effect another way.${said}`,
          )
          return
        case 'limit':
        case 'pause':
        case 'environment':
          items.resolve(item, 'refused')
          this.#lifecycle.stop(
            sessions.get(item.sessionId).leadId,
            item.type === 'limit' ? 'Stopped at its budget.' : 'Stopped by the user.',
          )
          return
        case 'question':
        case 'idle-team':
          items.resolve(item, 'refused', reply)
          this.#answerCall(item, 'error', `The user chose not to answer.${said}`)
          return
        case 'plan': {
          // The user may have changed the mode while the plan was open.
          const next = this.#isPlanning(item) ? 'plan mode goes on' : 'do not carry it out as it is'
          items.resolve(item, 'refused', reply)
          this.#answerCall(item, 'error', `The user did not approve the plan, so ${next}.${said}`)
        }
      }
    })
  }

  answer(item: Item, answers: string[]): void {
    if (item.kind === 'plan') {
      this.deny(item, answers.join('\n'))
      return
    }
    this.#settle(item, () => {
      if (item.kind !== 'question') throw conflict('This item is no question. Allow it or deny it.')
      const questions = item.input.questions
      if (answers.length !== 1 && answers.length !== questions.length) {
        throw new TreelineError(
          'invalid',
          `There are ${answers.length} answers to ${plural(questions.length, 'question')}. Give one for each or one for all, in quotes if it has spaces.`,
        )
      }
      const paired = answers.length === questions.length
      const text = answers.map((answer, index) =>
        paired ? `${questions[index]?.question ?? ''}\n${answer}` : answer,
      )
      this.#store.items.resolve(item, 'answered', answers.join('\n'))
      this.#answerCall(item, 'ok', `The user answered.\n\n${text.join('\n\n')}`, {
        answers: Object.fromEntries(
          questions.map(({ question }, index) => [question, answers[paired ? index : 0] ?? '']),
        ),
      })
    })
  }

  #settle(item: Item, work: () => void): void {
    if (item.status !== 'open') throw conflict(`This item is already settled: it was ${item.status}.`)
    this.#store.transaction(work)
  }

  /** Runs a denied call once: if the agent is about to make it again, that attempt stands for it. */
  #replay(item: ItemOf<'denial'>): void {
    const { items, mail, transcripts } = this.#store
    const isSame = (other: Item): boolean => isPermissionItem(other) && callKey(other) === callKey(item)
    const prompt = transcripts
      .openCalls(item.agentId)
      .flatMap(({ itemId, startedAt }) => (itemId && startedAt === null ? items.get(itemId) : []))
      .find(isSame)
    if (prompt?.status === 'open') items.resolve(prompt, 'allowed')
    const isQueued = mail
      .unread(item.agentId)
      .some(({ letter }) => letter.kind === 'replay' && isSame(items.get(letter.itemId)))
    if (prompt || isQueued) return
    const call = { name: item.tool, input: item.input }
    this.#lifecycle.post(agentOf(item), { kind: 'replay', itemId: item.id, call })
  }

  #grant({ sessionId, grants }: Item): void {
    if (grants.length === 0) throw conflict('No rule can cover this call, so it can only be allowed once.')
    const granted = this.#store.sessions.get(sessionId).grants
    this.#store.sessions.update(sessionId, { grants: [...new Set([...granted, ...grants])] })
  }

  #approvePlan(item: Item, note: string | undefined): void {
    const agent = this.#store.agents.get(item.agentId)
    if (agent.permissionMode === 'plan') {
      this.#store.agents.update(agent, { permissionMode: agent.modeBeforePlan, modeBeforePlan: null })
    }
    const next = this.#isPlanning(item)
      ? 'An agent above you is still in plan mode, so give the plan as your answer.'
      : 'Carry it out.'
    this.#answerCall(item, 'ok', `The user approved the plan. ${next}${quoted(note)}`)
  }

  #isPlanning({ agentId }: Item): boolean {
    return effectiveMode(this.#store.agents.lineage(agentId)) === 'plan'
  }

  /** An allowed call's result is the tool's own, so the note follows it as a message. */
  #passOn(item: Item, note: string): void {
    const content = [textBlock(`I allowed what you were waiting for, with this note: ${note}`)]
    this.#lifecycle.post(agentOf(item), { kind: 'message', origin: 'user', content, display: note })
  }

  /** A stalled team's question has no call, and an answer to it wakes the lead. */
  #answerCall(
    item: Item,
    status: ResultEntry['status'],
    text: string,
    more?: Pick<ResultEntry, 'answers'>,
  ): void {
    if (item.type !== 'idle-team')
      this.#store.transcripts.append(agentOf(item), [{ ...textResult(item.callId, status, text), ...more }])
    else if (status === 'ok') this.#lifecycle.post(agentOf(item), { ...systemMessage(text), opensTurn: true })
  }
}
