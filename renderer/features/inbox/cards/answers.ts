import type { Question } from '#shared/inbox'

/** What the user has picked and typed for one question. */
export interface Response {
  picked: string[]
  typed: string
}

export const NO_RESPONSE: Response = { picked: [], typed: '' }

export function pick({ multiSelect }: Question, response: Response, label: string): Response {
  if (!multiSelect) return { ...response, picked: [label] }
  const others = response.picked.filter((picked) => picked !== label)
  return { ...response, picked: others.length < response.picked.length ? others : [...others, label] }
}

/** All that the card shows: what is picked, then what is typed. Empty while the question is unanswered. */
export function answerOf({ options }: Question, { picked, typed }: Response): string {
  const labels = options.map(({ label }) => label).filter((label) => picked.includes(label))
  return [...labels, typed.trim()].filter(Boolean).join(', ')
}
