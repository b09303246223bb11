import { fillGaps } from '../text'
import { ENGLISH_CODES } from './codes'

export type Code = keyof typeof ENGLISH_CODES

/** A list is joined as the language joins lists. */
export type Value = string | number | Coded | readonly Value[]

/** A reason, notice or fault as data, which each client words in its reader's language. */
export interface Coded {
  code: Code
  values?: Record<string, Value>
}

/** A template for each code. `CODE_one` is used in place of `CODE` where `count` is 1. */
export interface Catalogue {
  locale: string
  templates: Partial<Record<string, string>>
}

type Gaps<Template> = Template extends `${string}{{${infer Name}}}${infer Rest}` ? Name | Gaps<Rest> : never
export type ValuesOf<C extends Code> = [Gaps<(typeof ENGLISH_CODES)[C]>] extends [never]
  ? []
  : [values: Record<Gaps<(typeof ENGLISH_CODES)[C]>, Value>]

const ENGLISH: Catalogue = { locale: 'en-GB', templates: ENGLISH_CODES }

export function coded<C extends Code>(code: C, ...[values]: ValuesOf<C>): Coded {
  return values ? { code, values } : { code }
}

export function isCode(name: string): name is Code {
  return name in ENGLISH_CODES
}

/** Text that is not Treeline's to translate: a model's, a program's, or what an earlier format stored. */
export function verbatim(text: string): Coded {
  return coded('text', { text })
}

/** The first few names, and how many more there are of the `total`. */
export function firstFew(names: readonly Value[], max = 5, total = names.length): readonly Value[] {
  return total > max ? [...names.slice(0, max), coded('list.more', { count: total - max })] : names
}

/** Several texts as one, with `separator` between them. */
export function joined(parts: readonly Coded[], separator = ' '): Coded {
  if (parts.length < 2) return parts[0] ?? verbatim('')
  // Halved, since SQLite refuses JSON that nests deeply.
  const half = parts.length >> 1
  const [first, second] = [joined(parts.slice(0, half), separator), joined(parts.slice(half), separator)]
  return coded('list.pair', { first, separator, second })
}

/** A code with its English beside it, for programs that read only that. */
export function worded(what: Coded): { message: string; coded: Coded } {
  return { message: word(what), coded: what }
}

/** English unless told otherwise, since models, logs and the command line read that. */
export function word(value: Value, catalogue = ENGLISH): string {
  const { locale, templates } = catalogue
  if (typeof value === 'string') return value
  if (typeof value === 'number') return value.toLocaleString(locale)
  if (!('code' in value))
    return new Intl.ListFormat(locale).format(value.map((item) => word(item, catalogue)))
  const { code, values = {} } = value
  const singular = values.count === 1 ? templates[`${code}_one`] : undefined
  const template = singular ?? templates[code] ?? ENGLISH.templates[code] ?? code
  return fillGaps(template, (name) => word(values[name] ?? '', catalogue))
}
