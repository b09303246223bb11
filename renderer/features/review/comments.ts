import { quote, withoutMentions } from '#shared/quote'
import { head } from '#shared/text'
import type { DiffLine } from '../../ui/diff-lines'
import type { Translate } from '#shared/language/translator'

const QUOTED_CHARACTERS = 300
const SIGNS: Record<DiffLine['kind'], string> = { added: '+', removed: '-', context: ' ', note: ' ' }

export interface Comment {
  id: string
  path: string
  /** The lines that it is about, as the user saw them. */
  lines: DiffLine[]
  /** The text of the line above them, which tells them from others like them once they have moved. */
  above?: string
  text: string
}

/** What a comment keeps of a diff's lines, from one index to another. */
export function passageOf(
  diff: readonly DiffLine[],
  from: number,
  to: number,
): Pick<Comment, 'lines' | 'above'> {
  const lines = diff
    .slice(from, to + 1)
    .map((line) => ({ ...line, text: head(line.text, QUOTED_CHARACTERS) }))
  return { lines, above: diff[from - 1] && head(diff[from - 1]?.text ?? '', QUOTED_CHARACTERS) }
}

/** The index at which a comment's lines start in a diff. Undefined if they have changed. */
export function findPassage(diff: readonly DiffLine[], { lines, above }: Comment): number | undefined {
  const isAt = (index: number, text: string | undefined): boolean =>
    head(diff[index]?.text ?? '', QUOTED_CHARACTERS) === text
  const starts = [...diff.keys()].filter((start) =>
    lines.every(
      ({ kind, text }, offset) => diff[start + offset]?.kind === kind && isAt(start + offset, text),
    ),
  )
  const distance = (start: number): number => Math.abs((diff[start]?.number ?? 0) - (lines[0]?.number ?? 0))
  const [nearest] = starts.filter((start) => isAt(start - 1, above)).sort((a, b) => distance(a) - distance(b))
  return nearest ?? starts.find((start) => distance(start) === 0)
}

/** Such as "lines 3–5". They are counted in the new file, unless all of them were removed. */
export function placeOf(lines: readonly DiffLine[], t: Translate): string {
  const kept = lines.filter(({ kind }) => kind === 'added' || kind === 'context')
  const numbers = (kept.length > 0 ? kept : lines).flatMap(({ number }) => number ?? [])
  const [number = 0, last = number] = [numbers[0], numbers.at(-1)]
  if (number === last) return t(kept.length > 0 ? 'line {{number}}' : 'removed line {{number}}', { number })
  return t(kept.length > 0 ? 'lines {{number}}–{{last}}' : 'removed lines {{number}}–{{last}}', {
    number,
    last,
  })
}

export function inReadingOrder(comments: readonly Comment[]): Comment[] {
  const startOf = ({ lines }: Comment): number => lines[0]?.number ?? 0
  return [...comments].sort((a, b) => a.path.localeCompare(b.path) || startOf(a) - startOf(b))
}

export function reviewMessage(comments: readonly Comment[], t: Translate): string {
  return inReadingOrder(comments)
    .flatMap(({ path, lines, text }) => [
      // A file's name may hold a line break.
      withoutMentions(
        t('About {{place}} of {{path}}:', { place: placeOf(lines, t), path: path.replace(/\s/g, ' ') }),
      ),
      quote(lines.map((line) => SIGNS[line.kind] + line.text).join('\n')),
      `\n${text.trim()}\n`,
    ])
    .join('\n')
    .trimEnd()
}
