import { fold } from './field'

/** A top-level key of frontmatter with the lines that belong to it. Stray lines have no key. */
export interface Entry {
  key?: string
  lineIndex: number
  lines: string[]
}

const LABEL = /^([A-Za-z_][\w-]*)[^\S\n]*[:：](?!\/\/)/
export const DIALOGUE_LABEL = /^(?:[Uu]ser|[Aa]ssistant|Context)$/

/** Divides frontmatter that is not valid YAML as its author would: prose at the margin starts no key. */
export function splitEntries(frontmatter: string, keys: readonly string[]): Entry[] {
  const known = new Set(keys.map(fold))
  const examples = Array.from(
    frontmatter.matchAll(/<example>(?:(?!<example>)[^])*?<\/example>/g),
    (match) => ({
      start: match.index,
      end: match.index + match[0].length,
    }),
  )

  const entries: Entry[] = []
  let offset = 0
  for (const [lineIndex, line] of frontmatter.split('\n').entries()) {
    const current = entries.at(-1)
    const inProse = isProseKey(current?.key ?? '')
    const label = LABEL.exec(line)?.[1]
    const isSentence =
      examples.some(({ start, end }) => start < offset && offset < end) ||
      (inProse && label !== undefined && readsAsProse(label, known))
    const key = isSentence ? undefined : label
    if (current && key === undefined && (inProse || continues(current, line))) current.lines.push(line)
    else entries.push({ key, lineIndex, lines: [line] })
    offset += line.length + 1
  }
  return entries
}

/** Keys whose value is free text, whatever YAML would make of it. */
export function isProseKey(key: string): boolean {
  return ['description', 'whentouse', 'argumenthint', 'initialprompt'].includes(fold(key))
}

function readsAsProse(label: string, knownKeys: Set<string>): boolean {
  return DIALOGUE_LABEL.test(label) || (/^[A-Z]/.test(label) && !knownKeys.has(fold(label)))
}

/** Other text at the margin is a stray line, which must not end up in a name or a list of tools. */
function continues({ key, lines }: Entry, line: string): boolean {
  return key === undefined || /^(?:[-\s#\]}]|$)/.test(line) || /[,[]\s*$/.test(lines.at(-1) ?? '')
}

/** An entry's value as plain text, less the YAML marks that its author put around it. */
export function looseText({ lines }: Entry): string {
  const text = lines
    .filter((line) => !line.startsWith('# '))
    .map((line) => line.trim())
    .join('\n')
    .replace(LABEL, '')
    .replace(/^ *[|>][-+]?\n/, '')
    .trim()
  return /^(["'])([^]*)\1$/.exec(text)?.[2] ?? text
}
