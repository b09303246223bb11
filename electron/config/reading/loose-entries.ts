import { fold } from './field'

/** A top-level key of frontmatter with the lines that belong to it. Lines above the first have no key. */
export interface Entry {
  key?: string
  lineIndex: number
  lines: string[]
}

const LABEL = /^([A-Za-z_][\w-]*)[^\S\n]*[:：](?!\/\/)/
const DIALOGUE_LABEL = /^(?:[Uu]ser|[Aa]ssistant|Context)$/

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
  const isProse = (label: string, offset: number): boolean =>
    examples.some(({ start, end }) => start < offset && offset < end) ||
    DIALOGUE_LABEL.test(label) ||
    (/^[A-Z]/.test(label) && !known.has(fold(label)))

  const entries: Entry[] = []
  let offset = 0
  for (const [lineIndex, line] of frontmatter.split('\n').entries()) {
    const current = entries.at(-1)
    const label = LABEL.exec(line)?.[1]
    const inDescription = fold(current?.key ?? '') === 'description'
    const key = label !== undefined && inDescription && isProse(label, offset) ? undefined : label
    if (current && key === undefined) current.lines.push(line)
    else entries.push({ key, lineIndex, lines: [line] })
    offset += line.length + 1
  }
  return entries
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
