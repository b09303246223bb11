import type { ConfigReport } from '#shared/definitions'
import type { Offer } from '#shared/offer'
import { descriptionOf } from '../../../ui/labels'
import { comparable } from '../../../ui/word-filter'

export interface Completion {
  /** With its `@` or `/`. */
  text: string
  /** Shown in place of `text`. */
  label?: string
  hint?: string
  description: string
  /** What a command takes as its one argument. */
  choices?: Completion[]
}

/** The `@word`, the message's opening `/word` or that command's first argument, that the caret is in. */
interface Token {
  start: number
  end: number
  /** Up to the caret. */
  typed: string
  /** The command whose argument it is. */
  command?: string
}

/** No name is longer, so a huge prompt costs no more than a short one. */
const MAX_TOKEN_CHARS = 200

/** A folder's skills and agents, or an outside agent's commands. */
export function completionsFor(
  report: { skills: Offer['commands']; agents?: ConfigReport['agents'] } | undefined,
): Completion[] {
  const { agents = [], skills = [] } = report ?? {}
  return [
    ...skills.map(({ name, argumentHint, description }) => ({
      text: `/${name}`,
      hint: argumentHint,
      description,
    })),
    ...agents.map((agent) => ({ text: mentionOf(agent.name), description: descriptionOf(agent) })),
  ]
}

/** The name comes first, since a long path is cut off at its end. */
export function fileCompletion(path: string): Completion {
  const start = path.lastIndexOf('/') + 1
  return { text: mentionOf(path), label: path.slice(start), description: path.slice(0, start) }
}

function mentionOf(name: string): string {
  return /\s/.test(name) ? `@"${name}"` : `@${name}`
}

/** What follows the `@` or `/`, without the quotes that a name with spaces has. */
export function nameIn(text: string): string {
  return text.replace(/^[@/]"?|"$/g, '')
}

export function tokenAt(text: string, caret: number): Token | undefined {
  const before = text.slice(Math.max(caret - MAX_TOKEN_CHARS, 0), caret)
  const [rest = ''] = /^[\p{L}\p{N}\p{M}_:/-]*(?:\.[\p{L}\p{N}\p{M}_/-]+)*/u.exec(text.slice(caret)) ?? []
  const token = (typed: string): Token => ({ start: caret - typed.length, end: caret + rest.length, typed })

  const [word] = /(?<![^\s(])(?:@"[^"\n]*|[@/]\S*)$/.exec(before) ?? []
  if (word?.startsWith('@')) return token(word)
  if (word !== undefined) return text.slice(0, caret - word.length).trim() === '' ? token(word) : undefined
  const [, command, argument = ''] =
    (caret === before.length ? /^\s*(\/\S+) +(\S*)$/.exec(before) : null) ?? []
  return command === undefined ? undefined : { ...token(argument), command }
}

/** The name as typed comes first, then those that start with it, then those that have it inside. */
export function matching(completions: readonly Completion[], { typed, command }: Token): Completion[] {
  const candidates =
    command === undefined
      ? completions.filter(({ text }) => text.startsWith(typed.charAt(0)))
      : (completions.find(({ text }) => text === comparable(command))?.choices ?? [])
  const wanted = comparable(nameIn(typed))
  const nameOf = ({ text }: Completion): string => comparable(nameIn(text))
  const rank = (option: Completion): number =>
    Number(nameOf(option) !== wanted) + Number(!nameOf(option).startsWith(wanted))
  return candidates.filter((option) => nameOf(option).includes(wanted)).sort((a, b) => rank(a) - rank(b))
}
