import { createInterface } from 'node:readline/promises'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Item, ItemOf, Question } from '#shared/inbox'
import type { Params } from '#shared/methods'
import { itemDetails, itemHeading, questionLines } from '../format/items'
import { print, styled, write } from '../output'

type Settling = 'inbox.allow' | 'inbox.deny' | 'inbox.answer'
export type Reply = { [M in Settling]: { method: M; params: Params<M> } }[Settling]

const EFFECTS_OF_YES = { limit: 'spend more', pause: 'resume', environment: 'go on without them' }

/** Asks the person at the terminal. Undefined if they end the input or `signal` aborts. */
export async function ask(item: Item, asker: string, signal: AbortSignal): Promise<Reply | undefined> {
  await discardTypeAhead()
  print(['', [itemHeading(item), styled('dim', `  (${asker})`)]])
  return item.kind === 'question' ? askQuestions(item, signal) : askConsent(item, signal)
}

async function askConsent(item: Item, signal: AbortSignal): Promise<Reply | undefined> {
  const { id, grants } = item
  const canGrant = grants.length > 0
  print(itemDetails(item))
  const choices = ['y: allow once', ...(canGrant ? [`s: allow ${grants.join(', ')} this session`] : [])]
  const keys =
    item.kind === 'budget'
      ? [`y: ${EFFECTS_OF_YES[item.type]}`, 'n: stop the session']
      : [...choices, 'n [note]: refuse']
  print([styled('cyan', `  ${keys.join('   ')}`)])
  for (;;) {
    const line = await readLine('Allow? ', signal)
    if (line === undefined) return undefined
    if (/^y(es)?$/i.test(line)) return { method: 'inbox.allow', params: { id } }
    if (/^s$/i.test(line) && canGrant) return { method: 'inbox.allow', params: { id, scope: 'session' } }
    const refusal = /^no?(?:[\s,]+(?<note>.+))?$/i.exec(line)
    if (refusal) return { method: 'inbox.deny', params: { id, note: refusal.groups?.note } }
  }
}

async function askQuestions(
  item: ItemOf<'question' | 'idle-team'>,
  signal: AbortSignal,
): Promise<Reply | undefined> {
  const answers: string[] = []
  for (const question of item.input.questions) {
    print(questionLines(question))
    const prompt = `${question.multiSelect ? 'Numbers' : 'A number'}, or your own answer: `
    let line: string | undefined = ''
    while (line === '') line = await readLine(prompt, signal)
    if (line === undefined) return undefined
    answers.push(answerFrom(line, question))
  }
  return { method: 'inbox.answer', params: { id: item.id, answers } }
}

/** Numbers pick options. But where the options are 1, 3 and 5, typing 3 means three and not the third. */
export function answerFrom(line: string, { options }: Pick<Question, 'options'>): string {
  const labels = line.split(/[\s,]+/).map((word) => options[Number(word) - 1]?.label)
  return labels.includes(undefined) || options.some(({ label }) => label === line) ? line : labels.join(', ')
}

/** A second `y` meant for the last prompt must not allow a call that nobody has seen. */
async function discardTypeAhead(): Promise<void> {
  let lines = 0
  const count = (): void => {
    lines++
  }
  process.stdin.on('data', count).resume()
  // A terminal gives one line for each poll, and two turns of the event loop always include a poll.
  for (let before = -1; lines > before;) {
    before = lines
    await nextTurn()
    await nextTurn()
  }
  process.stdin.off('data', count).pause()
}

/** The terminal does the line editing, so Ctrl+C stays a signal as it is between questions. */
async function readLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  if (process.stdin.readableEnded) return undefined
  write([styled('bold', prompt)])
  const lines = createInterface({ input: process.stdin, signal })
  try {
    for await (const line of lines) return line.trim()
  } finally {
    lines.close()
  }
  write(['\n'])
  return undefined
}

/** Whether the person at the terminal types yes. */
export async function typesYes(prompt: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await terminal.question(prompt).catch(() => '')
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}
