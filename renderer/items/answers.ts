import type { Question } from '#shared/inbox'

/** What the user has picked and typed for one question. */
export interface Response {
  picked: string[]
  typed: string
}

export const NO_RESPONSE: Response = { picked: [], typed: '' }

/** With a single choice, picking and typing replace each other, and the later one counts. */
export function pick({ multiSelect }: Question, response: Response, label: string): Response {
  if (!multiSelect) return { ...response, picked: [label] }
  const others = response.picked.filter((picked) => picked !== label)
  return { ...response, picked: others.length < response.picked.length ? others : [...others, label] }
}

export function write({ multiSelect }: Question, response: Response, typed: string): Response {
  return { picked: multiSelect ? response.picked : [], typed }
}

/** Empty while the question is unanswered. */
export function answerOf({ multiSelect, options }: Question, { picked, typed }: Response): string {
  const labels = options.map(({ label }) => label).filter((label) => picked.includes(label))
  const parts = [...labels, typed.trim()].filter(Boolean)
  return (multiSelect ? parts : parts.slice(0, 1)).join(', ')
}
