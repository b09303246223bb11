import { styled, type Line, type Span } from '../output'

/** Aligned columns under a header. The last is not padded, so it is the place for text in any script. */
export function table(header: string[], rows: Span[][]): Line[] {
  const all = [header.map((title) => styled('dim', title)), ...rows]
  const widthOf = (cell: Span = ''): number => (typeof cell === 'string' ? cell : cell.text).length
  const widths = header.map((_, column) => all.reduce((max, row) => Math.max(max, widthOf(row[column])), 0))
  return all.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? [cell] : [cell, ' '.repeat((widths[column] ?? 0) - widthOf(cell) + 2)],
    ),
  )
}

export function indent(text: string, margin = '  '): string {
  return margin + text.trimEnd().replaceAll('\n', `\n${margin}`)
}
