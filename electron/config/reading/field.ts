import { problemAt, type Problem } from '#shared/definitions'
import { coded, type Coded, type Value } from '#shared/language/coded'
import { splitRules } from '#shared/rules'
import { oneLine } from '#shared/text'
import { isRecord } from '#shared/validation'

export type KeyPath = readonly (string | number)[]

/** A parsed file, or an option such as `--agents`. */
export interface Source {
  path: string
  problems: Problem[]
  lineOf?: (keys: KeyPath) => number | undefined
  /** Hears which key each problem is about. */
  onReport?: (problem: Problem, keys: KeyPath) => void
}

/** Folds the spellings of a key or a keyword into one: `maxTurns`, `max-turns`, `MAX_TURNS`. */
export function fold(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, '')
}

/**
 * A value in a user's file that knows its place there. Each accessor gives a checked value, or reports
 * the line and gives nothing, so one bad value never costs the rest of the file.
 */
export class Field {
  readonly value: unknown
  readonly source: Source
  readonly #keys: KeyPath

  constructor(value: unknown, source: Source, keys: KeyPath = []) {
    this.value = value
    this.source = source
    this.#keys = keys
  }

  get isSet(): boolean {
    return this.value !== undefined && this.value !== null
  }

  /** The key that it stands under, as written. */
  get key(): string {
    return this.#keys.findLast((key) => typeof key === 'string') ?? ''
  }

  warn(message: Coded): void {
    this.#report('warning', message)
  }

  fail(message: Coded): void {
    this.#report('error', message)
  }

  /** Reports that the value is not what its key takes. */
  reject(expected: Value): void {
    const subject = this.#keys.length > 0 ? `"${this.key}"` : coded('value.content')
    const collection = Array.isArray(this.value) ? coded('value.list') : coded('value.record')
    const found = typeof this.value === 'object' ? collection : oneLine(JSON.stringify(this.value), 60)
    this.fail(coded('value.rejected', { subject, expected, found }))
  }

  /** The value under a key, however the key is spelled. */
  get(key: string): Field {
    const record = isRecord(this.value) ? this.value : {}
    const written = Object.hasOwn(record, key)
      ? key
      : Object.keys(record).find((candidate) => fold(candidate) === fold(key))
    return this.#child(written ?? key, written === undefined ? undefined : record[written])
  }

  /** Whether it holds keys and values. Reports anything else that is set. */
  expectRecord(): boolean {
    if (this.isSet && !isRecord(this.value)) this.reject(coded('value.record'))
    return isRecord(this.value)
  }

  entries(): Field[] {
    if (!this.expectRecord() || !isRecord(this.value)) return []
    return Object.entries(this.value).map(([key, value]) => this.#child(key, value))
  }

  /** The entries that `get` returns for none of these keys. */
  entriesOtherThan(keys: readonly string[]): Field[] {
    const known = new Set(keys.map((key) => this.get(key).key))
    return this.entries().filter(({ key }) => !known.has(key))
  }

  /** A lone value counts as a list of one. */
  items(): Field[] {
    if (Array.isArray(this.value)) return this.value.map((item, index) => this.#child(index, item))
    return this.isSet ? [this] : []
  }

  /** Exactly as written, even if empty. */
  rawText(): string | undefined {
    const { value } = this
    if (typeof value === 'string') return value
    if (typeof value === 'number' || typeof value === 'boolean') return String(value)
    if (this.isSet) this.reject(coded('value.text'))
    return undefined
  }

  text(): string | undefined {
    const text = this.rawText()?.trim()
    return text === '' ? undefined : text
  }

  texts(): string[] {
    return this.items().flatMap((item) => item.rawText() ?? [])
  }

  textsByKey(): Record<string, string> {
    return Object.fromEntries(
      this.entries().flatMap((entry) => {
        const text = entry.rawText()
        return text === undefined ? [] : [[entry.key, text]]
      }),
    )
  }

  flag(): boolean | undefined {
    const word = this.text()
    if (word === undefined) return undefined
    if (/^(?:true|yes|on|1)$/i.test(word)) return true
    if (/^(?:false|no|off|0)$/i.test(word)) return false
    this.reject(coded('value.flag'))
    return undefined
  }

  positiveNumber({ whole = false } = {}): number | undefined {
    const word = this.text()
    if (word === undefined) return undefined
    const number = Number(word)
    if (number > 0 && (whole ? Number.isSafeInteger(number) : Number.isFinite(number))) return number
    this.reject(whole ? coded('value.whole-number') : coded('value.number'))
    return undefined
  }

  choice<const Choice extends string>(choices: readonly Choice[]): Choice | undefined {
    const word = this.text()
    if (word === undefined) return undefined
    const choice = choices.find((candidate) => fold(candidate) === fold(word))
    const [others, last] = [choices.slice(0, -1).join(', '), choices.at(-1) ?? '']
    if (choice === undefined) this.reject(others ? coded('value.either', { others, last }) : last)
    return choice
  }

  #child(key: string | number, value: unknown): Field {
    return new Field(value, this.source, [...this.#keys, key])
  }

  #report(severity: Problem['severity'], message: Coded): void {
    const { path, problems, lineOf, onReport } = this.source
    const problem = problemAt(path, severity, message, lineOf?.(this.#keys))
    problems.push(problem)
    onReport?.(problem, this.#keys)
  }
}

/** One warning for all of a file's keys that have no effect, at the first of them. */
export function warnOfUnused(entries: Field[]): void {
  const keys = entries.map(({ key }) => `"${key}"`).join(', ')
  entries[0]?.warn(coded('value.unused-keys', { keys }))
}

/** Drops unset keys, so that a value equals itself after a trip through JSON. */
export function withoutUnset<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, entry]) => entry !== undefined)) as T
}

/** Names such as tools', in a list or divided by commas or spaces. `Agent(a, b)` is one name. */
export function readNames(field: Field): string[] {
  // Other agent tools write a map, such as `bash: true`.
  if (isRecord(field.value)) return field.entries().flatMap((entry) => (entry.flag() ? [entry.key] : []))
  const items = field.items().map((item) => withoutListMarks(itemText(item)))
  // YAML cuts `[Agent(a, b)]` at the comma. Joining mends that, but an unclosed item would swallow the rest.
  const joined = items.join(', ')
  const texts = joined.split('(').length === joined.split(')').length ? [joined] : items
  return texts.flatMap((text) => unquoted(splitRules(text.replace(/[;，、](?![^(]{0,200}\))/g, ','))))
}

/** Phrases that may hold spaces, in a list or divided by commas. `*.{ts,tsx}` is one phrase. */
export function readPhrases(field: Field): string[] {
  return field.texts().flatMap((text) => unquoted(withoutListMarks(text).split(/\n|,(?![^{]{0,200}\})/)))
}

/** YAML reads the item `- Bash(git commit: *)` as a key and a value. */
function itemText(item: Field): string {
  const [pair, ...others] = isRecord(item.value) ? item.entries() : []
  const isSplitRule = pair?.key.includes('(') && others.length === 0
  return pair && isSplitRule ? `${pair.key}: ${pair.text() ?? ''}` : (item.text() ?? '')
}

/** The text may be a list that was not valid YAML, still with its comments, brackets and dashes. */
function withoutListMarks(text: string): string {
  return text
    .replace(/(?:^| )#(?<!\([^)\n]{0,200}).*/gm, '')
    .trim()
    .replace(/^\[([^\]]*)$|^\[([^]*)\]$/, '$1$2')
    .replace(/^- */gm, '')
}

function unquoted(parts: string[]): string[] {
  return parts.map((part) => part.trim().replace(/^["'`“‘]|["'`”’]$/g, '')).filter((part) => part !== '')
}
