/** The literal pieces between a pattern's stars. `\*`, `\(`, `\)` and `\\` stand for the character. */
export function piecesOf(pattern: string): string[] {
  const pieces: string[] = []
  let piece = ''
  for (const [token, escaped] of pattern.matchAll(/\\([*()\\])|[^*\\]+|./gs)) {
    if (token === '*') pieces.push(piece)
    piece = token === '*' ? '' : piece + (escaped ?? token)
  }
  return [...pieces, piece]
}

/** Taking each piece at its first place is never wrong, so nothing backtracks as a RegExp would. */
export function matchesPieces([first = '', ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first) || !text.endsWith(last)) return false
  let position = first.length
  for (const piece of rest) {
    const found = text.indexOf(piece, position)
    if (found === -1) return false
    position = found + piece.length
  }
  return position <= text.length - last.length
}

/** Whether the text fits a pattern in which `*` is any text. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesPieces(piecesOf(pattern), text)
}
