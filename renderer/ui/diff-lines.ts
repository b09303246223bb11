import { parsePatch, type StructuredPatchHunk } from 'diff'

export interface DiffLine {
  /** A `note` is a gap between hunks, or a remark such as a missing final newline. */
  kind: 'added' | 'removed' | 'context' | 'note'
  /** In the new file, or in the old one for a removed line. */
  number?: number
  /** In the old file, for a line that both have. */
  oldNumber?: number
  text: string
}

const GAP = '⋯'

export function diffLines(diff: string): DiffLine[] {
  const hunks = parsePatch(diff).flatMap((patch) => patch.hunks)
  // What is no patch, such as a remark that a change is too large to show, is shown as it is.
  if (hunks.length === 0) return [{ kind: 'note', text: diff }]
  return hunks.flatMap((hunk, index) => [
    ...(index > 0 ? [{ kind: 'note', text: GAP } as const] : []),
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
    return { kind: 'context', number: newNumber++, oldNumber: oldNumber++, text }
  })
}

/** Rows of an old and a new line, as indexes. Each run of removed lines faces the added ones that follow it. */
export function sideBySide(lines: readonly DiffLine[]): (number | undefined)[][] {
  const rows: (number | undefined)[][] = []
  const [left, right]: [number[], number[]] = [[], []]
  const endRun = (): void => {
    while (left.length + right.length > 0) rows.push([left.shift(), right.shift()])
  }
  for (const [index, { kind, text }] of lines.entries()) {
    const isRemark = kind === 'note' && text !== GAP
    if (kind === 'removed' || (isRemark && lines[index - 1]?.kind === 'removed')) left.push(index)
    else if (kind === 'added' || (isRemark && right.length > 0)) right.push(index)
    else {
      endRun()
      rows.push([index, index])
    }
  }
  endRun()
  return rows
}
