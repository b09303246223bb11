// A pattern is a shell word with quoted characters escaped by backslashes, so an unescaped one is glob syntax.

const MAX_EXPANSIONS = 64

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]{},~]/g, '\\$&')
}

export function unescapePattern(pattern: string): string {
  return pattern.replace(/\\(.)/gs, '$1')
}

/** The pattern with its escapes blanked out, at the same length. */
function liveSyntax(pattern: string): string {
  return pattern.replace(/\\./gs, '__')
}

export function hasWildcard(pattern: string): boolean {
  const live = liveSyntax(pattern)
  return /[*?]/.test(live) || (live.includes('[') && live.includes(']', live.indexOf('[')))
}

/** What `{a,b}` and `{1..3}` make of a pattern. Undefined when that is too much, or not plain to see. */
export function expandBraces(pattern: string): string[] | undefined {
  let patterns = [pattern]
  for (let round = 0; round < MAX_EXPANSIONS && patterns.length <= MAX_EXPANSIONS; round++) {
    const expanded = patterns.flatMap(expandFirstGroup)
    if (expanded.every((each, index) => each === patterns[index])) {
      const isPlain = patterns.every((each) => !/,|\.\./.test(betweenBraces(liveSyntax(each))))
      return isPlain ? patterns : undefined
    }
    patterns = expanded
  }
  return undefined
}

function betweenBraces(text: string): string {
  return text.includes('{') ? text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1) : ''
}

function expandFirstGroup(pattern: string): string[] {
  let depth = 0
  let cuts: number[] = []
  for (const { 0: mark, index } of liveSyntax(pattern).matchAll(/[{},]/g)) {
    if (mark === '{' && depth++ === 0) cuts = [index]
    if (mark === ',' && depth === 1) cuts.push(index)
    if (mark !== '}' || depth === 0 || --depth > 0) continue
    const items = cuts.map((cut, order) => pattern.slice(cut + 1, cuts[order + 1] ?? index))
    const choices = items.length > 1 ? items : numbersIn(items.join())
    if (choices.length > 1)
      return choices.map((each) => pattern.slice(0, cuts[0]) + each + pattern.slice(index + 1))
  }
  return [pattern]
}

function numbersIn(range: string): string[] {
  const [, first = 1, last = 0] = (/^(0|[1-9]\d?)\.\.([1-9]\d?)$/.exec(range) ?? []).map(Number)
  return Array.from({ length: last - first + 1 }, (_, index) => String(first + index))
}
