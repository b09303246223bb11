import type { SearchHit } from '#shared/archive'
import { foldedMatches } from '#shared/search-text'

const BEFORE = 50
const AFTER = 130
const MAX_MATCH = 200

/** One line of the text around its first match. */
export function snippetOf(text: string, pattern: RegExp): Pick<SearchHit, 'snippet' | 'highlights'> {
  const [[start, end] = [0, 0]] = foldedMatches(text, pattern, 1)
  const from = Math.max(0, start - BEFORE)
  const to = Math.min(end, start + MAX_MATCH) + AFTER
  // Cut words, and the halves of cut characters, are dropped from both ends.
  const before = from > 0 ? text.slice(from, start).replace(/^\S{0,15}\s|^\p{Cs}/u, '') : text.slice(0, start)
  const rest =
    to < text.length ? text.slice(start, to).replace(/\s\S{0,15}$|\p{Cs}$/u, '') : text.slice(start)
  const line = (before + rest).replace(/[\s\p{Cc}]+/gu, ' ').trim()
  const snippet = `${from > 0 ? '…' : ''}${line}${to < text.length ? '…' : ''}`
  return { snippet, highlights: foldedMatches(snippet, pattern) }
}
