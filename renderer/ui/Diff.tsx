import { use, useMemo, useState, type ReactNode } from 'react'
import { plural } from '#shared/text'
import { Button } from './Button'
import { Exact } from './Code'
import { diffLines, type DiffLine } from './diff-lines'
import { Unfolded } from './Fold'

const FIRST_LINES = 40
const SIGNS: Record<DiffLine['kind'], string> = { added: '+', removed: '−', context: '', note: '' }

export function Diff({ diff, path }: { diff: string; path: string }): ReactNode {
  const lines = useMemo(() => diffLines(diff), [diff])
  const [showsAll, setShowsAll] = useState(use(Unfolded))
  const shown = showsAll ? lines : lines.slice(0, FIRST_LINES)
  const count = (kind: DiffLine['kind']): number => lines.filter((line) => line.kind === kind).length

  return (
    <figure className="diff mono">
      <figcaption>
        <span className="exact verbatim">
          <Exact>{path}</Exact>
        </span>
        <span className="toned numeric push" data-tone="success">
          +{count('added')}
        </span>
        <span className="toned numeric" data-tone="danger">
          −{count('removed')}
        </span>
      </figcaption>
      {shown.map(({ kind, number, text }, index) => (
        <div key={index} className="diff-line" data-kind={kind}>
          <span className="diff-number" aria-hidden>
            {number}
          </span>
          <span className="diff-sign">{SIGNS[kind]}</span>
          <span className="exact verbatim">
            <Exact>{text}</Exact>
          </span>
        </div>
      ))}
      {shown.length < lines.length && (
        <Button
          variant="quiet"
          small
          onClick={() => {
            setShowsAll(true)
          }}
        >
          Show {plural(lines.length - shown.length, 'more line')}
        </Button>
      )}
    </figure>
  )
}
