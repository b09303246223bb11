import { Fragment, memo, use, useState, type ReactNode } from 'react'
import { t } from './language'
import { Copyable } from './Copy'
import { Unfolded } from './Fold'
import { useHighlight } from './highlight/use-highlight'
import { MoreLines } from './MoreLines'
import './code.css'

const FIRST_LINES = 300

interface Props {
  code: string
  language?: string
}

export const CodeBlock = memo(function CodeBlock({ code, language }: Props): ReactNode {
  const [showsAll, setShowsAll] = useState(use(Unfolded))
  const lines = code.split('\n')
  const hidden = showsAll ? 0 : Math.max(lines.length - FIRST_LINES, 0)
  const shown = hidden > 0 ? lines.slice(0, FIRST_LINES).join('\n') : code
  const highlighted = useHighlight(shown, language)

  return (
    <Copyable text={code} label={t('Copy code')}>
      <pre className="code-block" tabIndex={0}>
        <code>
          {highlighted?.map((tokens, line) => (
            <Fragment key={line}>
              {line > 0 && '\n'}
              {tokens.map(({ text, scope }, index) =>
                scope ? (
                  <span key={index} className={scope}>
                    {text}
                  </span>
                ) : (
                  text
                ),
              )}
            </Fragment>
          )) ?? shown}
        </code>
      </pre>
      <MoreLines count={hidden} onShow={setShowsAll} />
    </Copyable>
  )
})
