import { conflict, invalid } from '#shared/errors'
import { isPermissionItem, type Item, type ItemOf, type Question } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import { systemMessage, textResult, type ResultEntry } from '#shared/transcript'
import type { Lifecycle } from '../agents/lifecycle'
import { effectiveMode } from '../agents/permission-state'
import type { Budgets } from '../spending/budgets'
import type { Store } from '../store/store'
import { agentOf, noteMessage, withNote, type Denials } from './denials'

export function requireOpen({ status }: Item): void {
  if (status !== 'open') throw conflict('inbox.settled', { status: coded(`inbox.was.${status}`) })
}

/** Each question with its answer, given one for each or a single one for all. */
export function pairAnswers(questions: Question[], answers: string[]): [string, string][] {
  const isOneEach = answers.length === questions.length
  if (!isOneEach && answers.length !== 1)
    throw invalid('inbox.answerCount', { answers: answers.length, count: questions.length })
  return questions.map(({ question }, index) => [question, answers[isOneEach ? index : 0] ?? ''])
}

/** The user's answers. Each commits with its consequence, and the agent that waits finds it in the store. */
export class Inbox {
  readonly #store: Store
  readonly #lifecycle: Lifecycle
  readonly #budgets: Budgets
  readonly #denials: Denials

  constructor(store: Store, lifecycle: Lifecycle, budgets: Budgets, denials: Denials) {
    this.#store = store
    this.#lifecycle = lifecycle
    this.#budgets = budgets
    this.#denials = denials
  }

  allow(item: Item, scope: 'once' | 'session', note?: string): void {
    this.#settle(item, () => {
      if (item.kind === 'question') throw conflict('inbox.isQuestion')
      if (isPermissionItem(item)) {
        if (scope === 'session') this.#denials.allowForSession(item, note)
        else this.#denials.allowOnce(item, note)
        return
      }
      if (scope === 'session') throw conflict('inbox.onlyOnce')
      this.#store.items.resolve(item, 'allowed', note)
      if (item.type === 'limit') this.#budgets.extend(item)
      if (item.type === 'plan') this.#approvePlan(item, note)
      else if (note) this.#lifecycle.post(agentOf(item), noteMessage(note))
    })
  }

  allowInSandbox(item: Item, note?: string): void {
    this.#settle(item, () => {
      if (isPermissionItem(item)) this.#denials.allowInSandbox(item, note)
    })
  }

  deny(item: Item, note: string | undefined): void {
    const { items, sessions } = this.#store
    this.#settle(item, () => {
      switch (item.type) {
        case 'denial':
          this.#denials.dismiss(item, note)
          return
        case 'permission':
          this.#denials.refuse(item, note)
          return
        case 'limit':
        case 'pause':
        case 'environment':
          items.resolve(item, 'refused', note)
          this.#lifecycle.stop(
            sessions.get(item.sessionId).leadId,
            item.type === 'limit' ? coded('stop.atBudget') : coded('stop.byUser'),
          )
          return
        case 'idle-team':
          items.resolve(item, 'refused', note)
          return
        case 'question':
          items.resolve(item, 'refused', note)
          this.#finishCall(item, 'error', withNote('The user chose not to answer.', note), { note })
          return
        case 'plan': {
          // The user may have changed the mode while the plan was open.
          const next = this.#isPlanning(item) ? 'plan mode goes on' : 'do not carry it out as it is'
          items.resolve(item, 'refused', note)
          this.#finishCall(item, 'error', withNote(`The user did not approve the plan, so ${next}.`, note), {
            note,
          })
        }
      }
    })
  }

  answer(item: Item, answers: string[]): void {
    if (item.type === 'plan') {
      this.deny(item, answers.join('\n'))
      return
    }
    this.#settle(item, () => {
      if (item.kind !== 'question') throw conflict('inbox.isNoQuestion')
      const pairs = pairAnswers(item.input.questions, answers)
      const given = answers.length === pairs.length ? pairs.map((pair) => pair.join('\n')) : answers
      const text = ['The user answered.', ...given].join('\n\n')
      this.#store.items.resolve(item, 'answered', answers.join('\n'))
      if (item.type === 'question') this.#finishCall(item, 'ok', text, { answers: Object.fromEntries(pairs) })
      else {
        const told = coded('told.idleAnswer', {
          question: coded('idleTeam.question', { why: item.why }),
          answer: answers.join('\n'),
        })
        this.#lifecycle.post(agentOf(item), { ...systemMessage(told), opensTurn: true })
      }
    })
  }

  #settle(item: Item, work: () => void): void {
    requireOpen(item)
    if (item.type === 'terminal') throw conflict('waiting.answerThere')
    this.#store.transaction(work)
  }

  #approvePlan(item: ItemOf<'plan'>, note: string | undefined): void {
    const agent = this.#store.agents.get(item.agentId)
    if (agent.permissionMode === 'plan') {
      this.#store.agents.update(agent, { permissionMode: agent.modeBeforePlan, modeBeforePlan: null })
    }
    const next = this.#isPlanning(item)
      ? 'An agent above you is still in plan mode, so give the plan as your answer.'
      : 'Carry it out.'
    this.#finishCall(item, 'ok', withNote(`The user approved the plan. ${next}`, note), { note })
  }

  #isPlanning({ agentId }: Item): boolean {
    return effectiveMode(this.#store.agents.lineage(agentId)) === 'plan'
  }

  #finishCall(
    item: ItemOf<'question' | 'plan'>,
    status: ResultEntry['status'],
    text: string,
    more?: Pick<ResultEntry, 'answers' | 'note'>,
  ): void {
    this.#store.transcripts.append(agentOf(item), [{ ...textResult(item.callId, status, text), ...more }])
  }
}
