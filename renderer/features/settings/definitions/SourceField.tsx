import type { ReactNode } from 'react'
import { t } from '../../../ui/language'

interface Props {
  text: string
  isReadOnly: boolean
  faultyLines: number[]
  onChange: (text: string) => void
}

/** The whole file. An unseen copy of each line lies under the field, to give it its height and its numbers. */
export function SourceField({ text, isReadOnly, faultyLines, onChange }: Props): ReactNode {
  return (
    <div className="source-field input mono">
      <div>
        <ol aria-hidden>
          {text.split('\n').map((line, index) => (
            <li key={index} data-faulty={faultyLines.includes(index + 1) ? '' : undefined}>
              {line || ' '}
            </li>
          ))}
        </ol>
        <textarea
          aria-label={t('The definition’s file')}
          spellCheck={false}
          readOnly={isReadOnly}
          value={text}
          onChange={(event) => {
            onChange(event.target.value)
          }}
        />
      </div>
    </div>
  )
}
