type Piece =
  | { kind: 'prose'; text: string }
  | { kind: 'code'; text: string; language: string; isClosed: boolean }

/** A list is kept whole up to this length, since its items lie closer together than blocks do. */
const WHOLE_LIST_CHARS = 2000

const OPENING = /^(`{3,}(?!.*`)|~{3,})\s*(\S*)/
const CLOSING = /^ {0,3}(`{3,}|~{3,})\s*$/
const LIST_ITEM = /^([-*+]|\d+[.)])(\s|$)/

/**
 * Cuts Markdown where each side reads the same without the other, references to links aside. As text is
 * appended only the last pieces change, so the rest need no parsing again. Fenced code needs none at all.
 */
export function markdownPieces(markdown: string): Piece[] {
  const pieces: Piece[] = []
  let lines: string[] = []
  let length = 0
  let fence: { marks: string; language: string } | undefined

  const endPiece = (isClosed: boolean): void => {
    const text = lines.join('\n')
    if (fence) pieces.push({ kind: 'code', text, language: fence.language, isClosed })
    else if (text.trim()) pieces.push({ kind: 'prose', text })
    lines = []
    length = 0
    fence = undefined
  }

  for (const line of markdown.split(/\r?\n/)) {
    const [, marks, language = ''] = (fence ? CLOSING : OPENING).exec(line) ?? []
    if (marks?.startsWith(fence?.marks ?? '')) {
      const opened = fence ? undefined : { marks, language }
      endPiece(true)
      fence = opened
      continue
    }
    const startsBlock = !fence && lines.at(-1)?.trim() === '' && /^\S/.test(line)
    if (startsBlock && (length > WHOLE_LIST_CHARS || !LIST_ITEM.test(line))) endPiece(true)
    lines.push(line)
    length += line.length
  }
  endPiece(false)
  return pieces
}
