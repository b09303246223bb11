// A pattern is a shell word with its quotes turned into backslashes, so that only live syntax is bare.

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
    const expanded = patterns.flatMap(expandInnermost)
    if (expanded.every((each, index) => each === patterns[index])) {
      const isPlain = patterns.every((each) => !/,|\.\./.test(betweenBraces(liveSyntax(each))))
      return isPlain ? [...new Set(patterns)] : undefined
    }
    patterns = expanded
  }
  return undefined
}

function betweenBraces(text: string): string {
  return text.includes('{') ? text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1) : ''
}

function expandInnermost(pattern: string): string[] {
  for (const { 0: group, index } of liveSyntax(pattern).matchAll(/\{[^{}]*\}/g)) {
    const end = index + group.length
    const choices = choicesOf(pattern.slice(index + 1, end - 1))
    if (choices.length > 1) return choices.map((each) => pattern.slice(0, index) + each + pattern.slice(end))
  }
  return [pattern]
}

function choicesOf(group: string): string[] {
  const range = /^(0|[1-9]\d?)\.\.([1-9]\d?)$/.exec(group)
  if (range) {
    const [first, last] = [Number(range[1]), Number(range[2])]
    return Array.from({ length: last - first + 1 }, (_, index) => String(first + index))
  }
  let start = 0
  return liveSyntax(group)
    .split(',')
    .map(({ length }) => group.slice(start, (start += length + 1) - 1))
}
