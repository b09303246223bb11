import { applyPatch, parsePatch, reversePatch, type StructuredPatch } from 'diff'
import { unlessThrown } from '#shared/errors'
import { decodeExactly, encode } from '../../platform/exact-text'

/** A stored diff is not the edit itself if it was cut short, or had a secret blanked. */
const INEXACT = /^\\ .* of this diff not shown$| withheld\]/m

/** The one file that a call's diff changes, as the diff names it. Undefined if that cannot be reversed. */
export function fileOfEdit(diff: string): string | undefined {
  const patches = INEXACT.test(diff) ? [] : (unlessThrown(() => parsePatch(diff)) ?? [])
  const [name, another] = new Set(
    patches.filter(({ hunks }) => hunks.length > 0).map((each) => each.newFileName),
  )
  return another === undefined ? name : undefined
}

/**
 * The file without the edit, in its own encoding and line ends. Undefined if the edit's lines have changed. An
 * outside agent's diff may be of an excerpt, which neither starts nor ends where a line does.
 */
export function withoutEdit(bytes: Buffer, diff: string, mayBeExcerpt: boolean): Buffer | undefined {
  const file = decodeExactly(bytes)
  let text: string | false = file.text
  for (const patch of reversePatch(parsePatch(diff))) {
    // The bytes that such a file had for those characters are not known.
    if (file.encoding === 'legacy' && /\P{ASCII}/u.test(sideOf(patch, '+'))) return undefined
    const applied: string | false = applyPatch(text, patch)
    text = applied === false && mayBeExcerpt ? replaceExcerpt(text, patch) : applied
    if (text === false) return undefined
  }
  return encode({ ...file, text })
}

function replaceExcerpt(text: string, patch: StructuredPatch): string | false {
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n'
  const [found = '', put = ''] = ['-', '+'].map((sign) => sideOf(patch, sign).replaceAll('\n', lineBreak))
  const parts = text.split(found)
  return found !== '' && parts.length === 2 && parts.join(put)
}

/** The text before a patch, for `-`, or after it. */
function sideOf({ hunks }: StructuredPatch, sign: string): string {
  const lines = hunks
    .flatMap((hunk) => hunk.lines)
    .filter((line) => line.startsWith(' ') || line.startsWith(sign))
  return lines.map((line) => line.slice(1)).join('\n')
}
