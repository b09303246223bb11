import { splitRules } from '#shared/rules'
import { isRecord } from '#shared/validation'
import type { Field } from './field'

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
