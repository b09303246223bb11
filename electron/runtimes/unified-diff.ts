import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatchHunk } from 'diff'
import { head, lineBreakOf, plural } from '#shared/text'

const MAX_DIFF_CHARS = 200_000
const DIFF_TIMEOUT_MS = 100

/** A change as a person reviews it: with LF line ends, and cut to a size that a window can show. */
export function unifiedDiff(
  path: string,
  before: string,
  after: string,
): { diff: string; summary: string; hunks: StructuredPatchHunk[] } {
  const from = before.replace(lineBreakOf(before), '\n')
  const to = after.replace(lineBreakOf(after), '\n')
  const hunks = structuredPatch(path, path, from, to, '', '', { context: 3, timeout: DIFF_TIMEOUT_MS })
    ?.hunks ?? [wholeReplacement(from, to)]
  const lines = hunks.flatMap((hunk) => hunk.lines)
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length

  const patch = { oldFileName: path, newFileName: path, oldHeader: undefined, newHeader: undefined, hunks }
  const whole = formatPatch(patch, FILE_HEADERS_ONLY)
  const shown = head(whole, MAX_DIFF_CHARS)
  const rest = whole.length - shown.length
  return {
    diff: rest === 0 ? whole : `${shown}\n\\ ${plural(rest, 'more character')} of this diff not shown\n`,
    summary: `+${count('+')} −${count('-')}`,
    hunks,
  }
}

/** A correct but not minimal diff, for texts that differ too much to compare in time. */
function wholeReplacement(from: string, to: string): StructuredPatchHunk {
  const marked = (text: string, sign: string): string[] =>
    (text === '' ? [] : text.replace(/\n$/, '').split('\n')).map((line) => sign + line)
  const removed = marked(from, '-')
  const added = marked(to, '+')
  const lines = removed.concat(added)
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }
}
