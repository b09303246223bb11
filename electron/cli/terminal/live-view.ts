import type { Item } from '#shared/inbox'
import type { Change } from '#shared/protocol'
import { hasEnded, type Agent, type Session } from '#shared/sessions'
import { callLabel } from '#shared/tool-calls'
import { textOf, type Draft, type Entry } from '#shared/transcript'
import { entryInBrief } from '../format/entries'
import { agentName, agentState } from '../format/sessions'
import { spansOf, styled, write, type Line, type Span } from '../output'

/** Shows a running session on a terminal: the lead's words as they stream, and a line for each event. */
export class LiveView {
  readonly #session: Session
  readonly #hasEnded = new Map<Agent['id'], boolean>()
  /** Places in the tree. A teammate's differs from its depth, and so do those below it. */
  readonly #levels = new Map<Agent['parentId'], number>()
  readonly #denials = new Set<Item['id']>()
  /** How much of the reply in progress is on the screen. */
  #streamed = ''
  #lastDelay = ''
  #isMidLine = false
  #held: Span[] | undefined

  constructor(session: Session) {
    this.#session = session
  }

  get isPaused(): boolean {
    return this.#held !== undefined
  }

  showDelta(delta: Draft | null): void {
    if (!delta?.text) return
    this.#streamed += delta.text
    this.#showText(delta.text)
  }

  showEntry(entry: Entry): void {
    if (entry.kind === 'reply') this.#finishReply(textOf(entry.content))
    this.#showLines(entryInBrief(entry, this.#session.cwd))
  }

  showChange({ agents, items }: Change): void {
    const { id } = this.#session
    for (const agent of agents.filter(({ sessionId }) => sessionId === id)) {
      if (agent.kind !== 'lead') this.#showSubagent(agent)
      this.#showDelay(agent)
    }
    for (const item of items) if (item.sessionId === id && item.kind === 'denial') this.#showDenial(item)
  }

  /** Holds the output back while `ask` has the terminal, so that nothing scrolls its question away. */
  async pausedFor<T>(ask: () => Promise<T>): Promise<T> {
    this.endLine()
    const held: Span[] = []
    this.#held = held
    try {
      return await ask()
    } finally {
      this.#held = undefined
      write(held)
    }
  }

  endLine(): void {
    if (this.#isMidLine) this.#showText('\n')
  }

  /** What streamed may lack its start or belong to a request that failed. Then the whole reply follows it. */
  #finishReply(text: string): void {
    const isContinuation = text.startsWith(this.#streamed)
    if (!isContinuation) this.endLine()
    this.#showText(isContinuation ? text.slice(this.#streamed.length) : text)
    this.#streamed = ''
    this.endLine()
  }

  #showSubagent(agent: Agent): void {
    const level = (this.#levels.get(agent.parentId) ?? 0) + 1
    this.#levels.set(agent.id, level)
    const isOver = hasEnded(agent.state)
    if (this.#hasEnded.get(agent.id) === isOver) return
    this.#hasEnded.set(agent.id, isOver)
    const name = styled('dim', `${'  '.repeat(level)}  ${agentName(agent)} · `)
    this.#showLines([[name, isOver ? agentState(agent) : styled('dim', 'started')]])
  }

  /** A wait that nothing else on the screen explains. Agents that share one get a single line. */
  #showDelay({ doing, activity }: Agent): void {
    const isDelay = doing.kind === 'paused' || (doing.kind === 'backing-off' && doing.at !== null)
    if (!isDelay || activity === this.#lastDelay) return
    this.#lastDelay = activity
    this.#showLines([styled('yellow', `  ${activity}`)])
  }

  #showDenial({ id, status, tool, input }: Item): void {
    if (status !== 'open' || this.#denials.has(id)) return
    this.#denials.add(id)
    this.#showLines([styled('red', `  Denied: ${callLabel({ name: tool, input }, this.#session.cwd)}`)])
  }

  #showText(text: string): void {
    if (text === '') return
    this.#isMidLine = !text.endsWith('\n')
    this.#show([text])
  }

  #showLines(lines: Line[]): void {
    if (lines.length === 0) return
    this.endLine()
    this.#show(spansOf(lines))
  }

  #show(spans: Span[]): void {
    if (this.#held) this.#held.push(...spans)
    else write(spans)
  }
}
