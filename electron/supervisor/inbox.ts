import { isDeepStrictEqual } from 'node:util'
import { TreelineError } from '#shared/errors'
import { pauseOf } from '#shared/faults'
import { canBeAllowed, type Item, type Question } from '#shared/inbox'
import { plural } from '#shared/text'
import { systemMessage, textResult, type ResultEntry } from '#shared/transcript'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { Lifecycle } from './agents/lifecycle'
import type { Budgets } from './spending/budgets'

function agentOf({ agentId, sessionId }: Item): AgentRef {
  return { id: agentId, sessionId }
}

/** A bare number picks that option, unless the options are numbers themselves. */
function withOptionNamed(answer: string, question: Question | undefined): string {
  const labels = question?.options.map(({ label }) => label) ?? []
  return /^\d$/.test(answer) && !labels.some((label) => /\d/.test(label))
    ? (labels[Number(answer) - 1] ?? answer)
    : answer
}

function isSameDenial(a: Item, b: Item): boolean {
  const identity = ({ kind, agentId, cause, tool, input }: Item): unknown => [
    kind,
    agentId,
    cause,
    tool,
    input,
  ]
  return isDeepStrictEqual(identity(a), identity(b))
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

  allow(item: Item, scope: 'once' | 'session'): void {
    this.#settle(item, () => {
      if (item.kind === 'question') throw conflict('This is a question. Answer it, or deny it.')
      if (!canBeAllowed(item))
        throw conflict(`Only a change to its ${item.cause} can allow this call. ${item.reason}`)
      if (scope === 'session') this.#grant(item)
      this.#store.items.resolve(item, 'allowed')
      if (item.kind === 'budget' && !pauseOf(item)) this.#budgets.extend(item)
      if (item.kind === 'plan') this.#approvePlan(item)
      if (item.kind === 'denial') this.#replay(item)
    })
  }

  deny(item: Item, note: string | undefined): void {
    const reply = note?.trim() ? note.trim() : null
    const said = reply ? `\nThey said: ${reply}` : ''
    this.#settle(item, () => {
      const { items, sessions } = this.#store
      switch (item.kind) {
        case 'denial':
          items.resolve(item, 'dismissed')
          return
        case 'permission':
          items.resolve(item, 'refused', {
            kind: 'denial',
            cause: 'user',
            reason: 'The user refused it.',
            reply,
          })
          this.#answerCall(
            item,
            'denied',
            `Permission denied. The user refused this call. Do not try for the same effect another way.${said}`,
          )
          return
        case 'budget':
          items.resolve(item, 'refused')
          this.#lifecycle.stop(
            sessions.get(item.sessionId).leadId,
            pauseOf(item) ? 'Stopped by the user.' : 'Stopped at its budget.',
          )
          return
        case 'question':
          items.resolve(item, 'refused', { reply })
          this.#answerCall(item, 'error', `The user chose not to answer.${said}`)
          return
        case 'plan':
          items.resolve(item, 'refused', { reply })
          this.#answerCall(item, 'error', `The user did not approve the plan, so plan mode goes on.${said}`)
      }
    })
  }

  answer(item: Item, typed: string[]): void {
    if (item.kind === 'plan') {
      this.deny(item, typed.join('\n'))
      return
    }
    this.#settle(item, () => {
      if (item.kind !== 'question') throw conflict('This item is no question. Allow it or deny it.')
      const questions = item.input.questions as Question[]
      const answers = typed.map((answer, index) => withOptionNamed(answer, questions[index]))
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
      this.#store.items.resolve(item, 'answered', { reply: answers.join('\n') })
      this.#answerCall(item, 'ok', `The user answered.\n\n${text.join('\n\n')}`)
    })
  }

  #settle(item: Item, work: () => void): void {
    if (item.status !== 'open') throw conflict(`This item is already settled: it was ${item.status}.`)
    this.#store.transaction(work)
  }

  /** A call that one agent was denied twice runs once, and that settles both denials. */
  #replay(item: Item): void {
    const { items } = this.#store
    for (const other of items.openInSession(item.sessionId)) {
      if (isSameDenial(item, other)) items.resolve(other, 'allowed')
    }
    const call = { name: item.tool, input: item.input }
    this.#lifecycle.post(agentOf(item), { kind: 'replay', itemId: item.id, call })
  }

  #grant({ sessionId, grants }: Item): void {
    if (grants.length === 0) throw conflict('No rule can cover this call, so it can only be allowed once.')
    const granted = this.#store.sessions.get(sessionId).grants
    this.#store.sessions.update(sessionId, { grants: [...new Set([...granted, ...grants])] })
  }

  #approvePlan(item: Item): void {
    const agent = this.#store.agents.get(item.agentId)
    if (agent.permissionMode === 'plan') {
      this.#store.agents.update(agent, { permissionMode: agent.modeBeforePlan, modeBeforePlan: null })
    }
    this.#answerCall(item, 'ok', 'The user approved the plan. Carry it out.')
  }

  /** A stalled team's question has no call, and an answer to it wakes the lead. */
  #answerCall(item: Item, status: ResultEntry['status'], text: string): void {
    if (item.callId !== '')
      this.#store.transcripts.append(agentOf(item), [textResult(item.callId, status, text)])
    else if (status === 'ok') this.#lifecycle.post(agentOf(item), { ...systemMessage(text), opensTurn: true })
  }
}
