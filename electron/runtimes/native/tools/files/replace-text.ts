import { diffArrays } from 'diff'
import { lineBreakOf } from '#shared/text'
import { visualForm } from './similar-names'
import type { TextFile } from '../../../../platform/exact-text'
import { assertEncodable } from './text-file'

/** The file's text with `target` replaced. A line break in `target` matches any line ending. */
export function replaceText(file: TextFile, target: string, replacement: string, all: boolean): string {
  assertEncodable(target + replacement, file)
  const { text } = file
  const plain = text.replace(lineBreakOf(text), '\n')
  const needle = target.replaceAll('\r\n', '\n')

  const first = plain.indexOf(needle)
  if (first === -1) throw new Error(`old_string is not in the file. ${likelyCause(plain, needle)}`)
  if (!all && plain.includes(needle, first + 1)) {
    const count = Math.max(2, plain.split(needle).length - 1)
    throw new Error(
      `old_string occurs ${count} times. Add surrounding lines to single one out, or set replace_all.`,
    )
  }

  let result = ''
  let kept = 0
  let line = { end: -1, ending: '' }
  for (const gap of plain.split(needle).slice(0, -1)) {
    const start = advance(text, kept, gap.length)
    const end = advance(text, start, needle.length)
    if (file.encoding === 'legacy') assertCharacterStart(text, start)
    if (start > line.end) line = lineAt(text, start)
    result += text.slice(kept, start) + keepLineEndings(text.slice(start, end), replacement, line.ending)
    kept = end
  }
  return result + text.slice(kept)
}

export function occursOnce({ text }: TextFile, target: string): boolean {
  const plain = text.replace(lineBreakOf(text), '\n')
  const needle = target.replaceAll('\r\n', '\n')
  return plain.includes(needle) && plain.indexOf(needle) === plain.lastIndexOf(needle)
}

/** Called once per line, because many matches in one long line would otherwise take quadratic time. */
function lineAt(text: string, index: number): { end: number; ending: string } {
  const end = text.indexOf('\n', index)
  return { end: end === -1 ? text.length : end, ending: endingAt(text, index) }
}

/** The index `count` characters on, where CRLF counts as one. */
function advance(text: string, from: number, count: number): number {
  let index = from
  for (let step = 0; step < count; step++) index += text[index] === '\r' && text[index + 1] === '\n' ? 2 : 1
  return index
}

/** In Shift JIS, GBK and Big5, the second byte of a character can look like an ASCII letter. */
function assertCharacterStart(text: string, index: number): void {
  if (text.charCodeAt(index - 1) >= 0x80 && text.charCodeAt(index) >= 0x40) {
    throw new Error(
      'The file is not valid UTF-8, and old_string starts right after a non-ASCII byte, perhaps in the ' +
        'middle of a character. Start it elsewhere.',
    )
  }
}

function likelyCause(text: string, needle: string): string {
  const squeeze = (value: string): string => value.replace(/\s+/g, '')
  if (needle.includes('\r') && text.includes(needle.replaceAll('\r', ''))) {
    return 'Edit neither matches nor changes line endings. Convert those with Bash.'
  }
  if (text.normalize().includes(needle.normalize())) {
    return 'It differs only in how accented letters are composed (Unicode NFC and NFD). Match around them.'
  }
  if (squeeze(text).includes(squeeze(needle))) {
    return 'It differs only in white space: check tabs, indentation, trailing and no-break spaces.'
  }
  if (visualForm(text).includes(visualForm(needle))) {
    return 'It differs only in characters that look alike: check quotes, dashes and invisible ones.'
  }
  return 'Copy it exactly from what Read shows, without the line numbers.'
}

const DIFF_TIMEOUT_MS = 200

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
