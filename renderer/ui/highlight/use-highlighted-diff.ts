import { useMemo } from 'react'
import type { DiffLine } from '../diff-lines'
import type { Token } from './tokenize'
import { languageOf, useHighlight } from './use-highlight'

/** The tokens of each line of a diff. The old and the new text are read apart, since mixed they are not code. */
export function useHighlightedDiff(lines: readonly DiffLine[], path: string): (Token[] | undefined)[] {
  const before = useSide(lines, 'removed', path)
  const after = useSide(lines, 'added', path)
  return useMemo(() => lines.map((line) => after.get(line) ?? before.get(line)), [lines, before, after])
}

function useSide(
  lines: readonly DiffLine[],
  own: 'added' | 'removed',
  path: string,
): Map<DiffLine, Token[] | undefined> {
  const side = useMemo(() => lines.filter(({ kind }) => kind === own || kind === 'context'), [lines, own])
  const tokens = useHighlight(side.map(({ text }) => text).join('\n'), languageOf(path))
  return useMemo(() => new Map(side.map((line, index) => [line, tokens?.[index]])), [side, tokens])
}
