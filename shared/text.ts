/** The text on one line, cut to `max` characters as a reader counts them. */
export function oneLine(text: string, max: number): string {
  // No character is near 32 code units long, so a huge text costs no more than a short one.
  const flat = text
    .trimStart()
    .slice(0, max * 32)
    .replace(/\s+/g, ' ')
    .trimEnd()
  if (flat.length <= max) return flat
  const kept = firstCharacters(flat, max + 1)
  return kept.length > max ? `${kept.slice(0, -2).join('').trimEnd()}…` : flat
}

/** Letters and signs that never join their neighbours: Latin, common punctuation and whole Korean syllables. */
const SEPARATE = /^[ -\u02ff\u2010-\u2027가-힣]*$/

function firstCharacters(text: string, count: number): string[] {
  const start = text.slice(0, count)
  // Loading the segmenter's rules takes as long as the rest of a short command.
  if (SEPARATE.test(start)) return start.split('')
  const found: string[] = []
  for (const { segment } of new Intl.Segmenter().segment(text)) if (found.push(segment) === count) break
  return found
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`
}

/** One spelling for the names that people mean as the same, whatever their letter case or Unicode form. */
export function foldName(name: string): string {
  return name.trim().normalize().toLowerCase()
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff
}

/** The start of a text, never ending in half a surrogate pair, which the API rejects. */
export function head(text: string, max: number): string {
  return text.slice(0, splitsPair(text, max) ? max - 1 : max)
}

/** The end of a text, never starting with half a surrogate pair. */
export function tail(text: string, max: number): string {
  const start = Math.max(0, text.length - max)
  return text.slice(splitsPair(text, start) ? start + 1 : start)
}

/** Fills each `{{name}}` of a template. A gap that gets no value stays as it is. */
export function fillGaps(template: string, valueOf: (name: string) => string | undefined): string {
  return template.replace(/{{(\w+)}}/g, (gap, name: string) => valueOf(name) ?? gap)
}

/** What ends a line. A lone CR does so only in a text with no LF; elsewhere it is part of its line. */
export function lineBreakOf(text: string): RegExp {
  return text.includes('\n') || !text.includes('\r') ? /\r?\n/g : /\r/g
}

/** For sh or fish. A backslash stands outside the quotes, since fish reads it inside them. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replace(/['\\]/g, "'\\$&'")}'`
}

/** A long list of names, written with only spaces between them. */
export function wordList(text: string): string[] {
  return text.split(/\s+/)
}
