import { diffArrays } from 'diff'

const DIFF_TIMEOUT_MS = 200

/** What ends a line. A lone CR does so only in a text with no LF; elsewhere it is part of its line. */
export function lineBreakOf(text: string): RegExp {
  return text.includes('\n') || !text.includes('\r') ? /\r?\n/g : /\r/g
}

/** The ending of the line at `index` or, for a last line that has none, of the first line. */
export function endingAt(text: string, index: number): string {
  const lineFeed = text.includes('\n', index) ? text.indexOf('\n', index) : text.indexOf('\n')
  if (lineFeed === -1) return text.includes('\r') ? '\r' : '\n'
  return text[lineFeed - 1] === '\r' ? '\r\n' : '\n'
}

/**
 * `after`, with the line endings of `before`. Where those are mixed, a line that is in both keeps its own,
 * and a new line takes its neighbour's. `fallback` serves if `before` has none.
 */
export function keepLineEndings(before: string, after: string, fallback: string): string {
  const lineBreak = fallback === '\r' ? /\r/g : /\r?\n/g
  const endings = before.match(lineBreak) ?? []
  const lines = after.split(/\r?\n/)
  if (new Set(endings).size <= 1) return lines.join(endings[0] ?? fallback)

  const changes = diffArrays(before.split(lineBreak), lines, { timeout: DIFF_TIMEOUT_MS })
  if (!changes) {
    throw new Error(
      'The file mixes line endings, and this change is too large to keep them. Make smaller edits.',
    )
  }
  let position = 0
  const ended = changes.flatMap(({ value, added, removed }) => {
    const start = position
    if (!added) position += value.length
    if (removed) return []
    return value.flatMap((line, index) => {
      const source = added ? Math.max(0, start - 1) : start + index
      return [line, endings[source] ?? endings.at(-1)]
    })
  })
  return ended.slice(0, -1).join('')
}
