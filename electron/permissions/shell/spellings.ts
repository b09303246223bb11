import { isKnown, literal, programOf, quote, type Arg } from './arg'
import { gitOptions } from './programs/git'
import type { Part } from './script'

type Words = readonly Arg[]

/**
 * The texts that rules are compared with. `layers` is the command with one more harmless wrapper gone
 * each time, and `settings` are the assignments before it, as written and then without the harmless ones.
 */
export function spellingsOf(
  layers: readonly Words[],
  settings: readonly Words[],
): Pick<Part, 'allowable' | 'deniable' | 'knownStarts'> {
  const forms = layers.flatMap((layer) => settings.map((assignments) => [...assignments, ...layer]))
  const allowable = forms.flatMap((form) => [spell(form, ({ source }) => source), spell(form, requoted)])
  const bare = layers.flatMap((layer) => [layer, ...plainForms(layer)])
  const deniable = bare.flatMap((form) => [
    spell(form, ({ source }) => source),
    spell(form, ({ text }) => text),
  ])
  const knownStarts = bare.flatMap((form) => {
    const end = form.findIndex((arg) => !isKnown(arg))
    const start = spell(form.slice(0, end), ({ text }) => text)
    return end > 0
      ? [`${start} ${form[end]?.kind === 'prose' ? form[end].text.replace(/[$`].*/s, '') : ''}`]
      : []
  })
  return {
    allowable: [...new Set(allowable)],
    deniable: [...new Set([...allowable, ...deniable, ...bare.map((form) => spell(form, requoted))])],
    knownStarts,
  }
}

function spell(words: Words, spelling: (arg: Arg) => string): string {
  return words.map(spelling).join(' ')
}

/** Quotes stay where they matter, or a program named "npm test" would pass for npm. */
function requoted({ text }: Arg): string {
  return quote(text)
}

/** The command by its program's bare name, and git without the options before its subcommand. */
function plainForms(command: Words): Words[] {
  const name = literal(programOf(command))
  const args = command.slice(1)
  return [[name, ...args], ...(name.text === 'git' ? [[name, ...gitOptions(args).operands]] : [])]
}
