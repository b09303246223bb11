import { use, useMemo, useState, type ReactNode } from 'react'
import { Exact, MoreLines } from './Code'
import { diffLines, type DiffLine } from './diff-lines'
import { Unfolded } from './Fold'
import type { Token } from './highlight/tokenize'
import { languageOf, useHighlight } from './highlight/use-highlight'

const FIRST_LINES = 40
const SIGNS: Record<DiffLine['kind'], string> = { added: '+', removed: '−', context: '', note: '' }

export function Diff({ diff, path }: { diff: string; path: string }): ReactNode {
  const lines = useMemo(() => diffLines(diff), [diff])
  const [showsAll, setShowsAll] = useState(use(Unfolded))
  const shown = useMemo(() => (showsAll ? lines : lines.slice(0, FIRST_LINES)), [lines, showsAll])
  const tokens = useHighlightedDiff(shown, path)
  const count = (kind: DiffLine['kind']): number => lines.filter((line) => line.kind === kind).length

  return (
    <figure className="diff mono">
      <figcaption>
        <span className="exact verbatim">
          <Exact>{path}</Exact>
        </span>
        <LineCounts added={count('added')} removed={count('removed')} />
      </figcaption>
      {shown.map((line, index) => (
        <DiffRow key={index} line={line} tokens={tokens[index]} />
      ))}
      <MoreLines count={lines.length - shown.length} onShow={setShowsAll} />
    </figure>
  )
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <>
      <span className="toned numeric push" data-tone="success">
        +{added}
      </span>
      <span className="toned numeric" data-tone="danger">
        −{removed}
      </span>
    </>
  )
}

interface RowProps {
  line: DiffLine
  tokens: Token[] | undefined
  /** Takes the place of the line's number. */
  gutter?: ReactNode
}

export function DiffRow({ line, tokens = [{ text: line.text }], gutter }: RowProps): ReactNode {
  return (
    <div className="diff-line" data-kind={line.kind}>
      {gutter ?? (
        <span className="diff-number" aria-hidden>
          {line.number}
        </span>
      )}
      <span className="diff-sign">{SIGNS[line.kind]}</span>
      <span className="exact verbatim">
        {tokens.map(({ text, scope }, index) => (
          <span key={index} className={scope}>
            <Exact>{text}</Exact>
          </span>
        ))}
      </span>
    </div>
  )
}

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
