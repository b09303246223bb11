import type { ConfigReport } from '#shared/definitions'
import type { Agent } from '#shared/sessions'
import { t } from '../language'
import { comparable } from '../ui/word-filter'

export interface Completion {
  /** With its `@` or `/`. */
  text: string
  hint?: string
  description: string
}

/** The `@word`, or the message's opening `/word`, that the caret is in. */
export interface Token {
  start: number
  end: number
  /** Up to the caret. */
  typed: string
}

const FORK = {
  text: '/fork',
  hint: t('<directive>'),
  description: t('Start a background copy of this conversation'),
}
const COMPACT = {
  text: '/compact',
  hint: t('[focus]'),
  description: t('Summarise the conversation to free context'),
}
const AGENTS = { text: '/agents', description: t('Open the agent definitions') }

/** No name is longer, so a huge prompt costs no more than a short one. */
const MAX_TOKEN_CHARS = 200

/** Without an agent, there is no conversation yet to fork or compact. */
export function completionsFor(report: ConfigReport | undefined, agent?: Agent): Completion[] {
  const { agents = [], skills = [] } = report ?? {}
  return [
    ...(agent && agent.kind !== 'fork' ? [FORK] : []),
    ...(agent ? [COMPACT, AGENTS] : []),
    ...skills.map(({ name, argumentHint, description }) => ({
      text: `/${name}`,
      hint: argumentHint,
      description,
    })),
    ...agents.map(({ name, description }) => ({
      text: /\s/.test(name) ? `@"${name}"` : `@${name}`,
      description,
    })),
  ]
}

/** The one command that the window answers itself. */
export function opensDefinitions(text: string): boolean {
  return comparable(text).trim() === AGENTS.text
}

export function tokenAt(text: string, caret: number): Token | undefined {
  const before = text.slice(Math.max(caret - MAX_TOKEN_CHARS, 0), caret)
  const [typed] = /(?<![^\s(])[@/]\S*$/.exec(before) ?? []
  if (typed === undefined) return undefined
  const start = caret - typed.length
  if (typed.startsWith('/') && text.slice(0, start).trim() !== '') return undefined
  const [rest = ''] = /^[\p{L}\p{N}\p{M}_:-]*/u.exec(text.slice(caret)) ?? []
  return { start, end: caret + rest.length, typed }
}

/** The name as typed comes first, then those that start with it, then those that have it inside. */
export function matching(completions: readonly Completion[], typed: string): Completion[] {
  const wanted = comparable(typed)
  const rank = ({ text }: Completion): number =>
    Number(comparable(text) !== wanted) + Number(!comparable(text).startsWith(wanted))
  return completions
    .filter(({ text }) => text.startsWith(typed.charAt(0)) && comparable(text).includes(wanted.slice(1)))
    .sort((a, b) => rank(a) - rank(b))
}
