import { assertEncodable, type TextFile } from './encoding'
import { endingAt, keepLineEndings, lineBreakOf } from './line-endings'
import { appearanceOf } from './similar-names'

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

/** Looked up once a line, or many matches in one long line would take quadratic time. */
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
  if (appearanceOf(text).includes(appearanceOf(needle))) {
    return 'It differs only in characters that look alike: check quotes, dashes and invisible ones.'
  }
  return 'Copy it exactly from what Read shows, without the line numbers.'
}
