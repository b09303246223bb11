import { parsePatch, type StructuredPatchHunk } from 'diff'

export interface DiffLine {
  /** A `note` is a gap between hunks, or a remark such as a missing final newline. */
  kind: 'added' | 'removed' | 'context' | 'note'
  /** In the new file, or in the old one for a removed line. */
  number?: number
  text: string
}

export function diffLines(diff: string): DiffLine[] {
  const hunks = parsePatch(diff).flatMap((patch) => patch.hunks)
  // What is no patch, such as a remark that a change is too large to show, is shown as it is.
  if (hunks.length === 0) return [{ kind: 'note', text: diff }]
  return hunks.flatMap((hunk, index) => [
    ...(index > 0 ? [{ kind: 'note', text: '⋯' } as const] : []),
    ...linesOf(hunk),
  ])
}

function linesOf({ lines, oldStart, newStart }: StructuredPatchHunk): DiffLine[] {
  let oldNumber = oldStart
  let newNumber = newStart
  return lines.map((line) => {
    const text = line.slice(1).replace(/\r$/, '')
    if (line.startsWith('\\')) return { kind: 'note', text: text.trim() }
    if (line.startsWith('-')) return { kind: 'removed', number: oldNumber++, text }
    if (line.startsWith('+')) return { kind: 'added', number: newNumber++, text }
    oldNumber++
    return { kind: 'context', number: newNumber++, text }
  })
}
