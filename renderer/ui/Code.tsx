import { Fragment, memo, use, useState, type ReactNode } from 'react'
import { ToolbarButton } from './Button'
import { Copyable } from './Copy'
import { Unfolded } from './Fold'
import { revealHidden } from './hidden-characters'
import { useHighlight } from './highlight/use-highlight'
import { t } from './language'

/** Shows invisible characters as their codes, for text that the user is asked to approve. */
export function Exact({ children }: { children: string }): ReactNode {
  return revealHidden(children).map(({ text, isHidden }, index) =>
    isHidden ? (
      <mark key={index} className="hidden-character" title={t('A character that is normally invisible')}>
        {text}
      </mark>
    ) : (
      text
    ),
  )
}

/** Never truncated, since the end of a command matters as much as its start. */
export function ExactBlock({ children }: { children: string }): ReactNode {
  return (
    <pre className="code-block exact verbatim">
      <Exact>{children}</Exact>
    </pre>
  )
}

export function OutputBlock({ children }: { children: string }): ReactNode {
  return (
    <Copyable text={children} label={t('Copy output')}>
      <pre className="code-block scrolling verbatim" tabIndex={0}>
        {children}
      </pre>
    </Copyable>
  )
}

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

/** Renders nothing if no line is hidden. */
export function MoreLines({ count, onShow }: { count: number; onShow: (all: true) => void }): ReactNode {
  if (count === 0) return null

  return (
    <ToolbarButton onClick={() => onShow(true)}>
      {t('Show {{count}} more lines', { count, one: 'Show 1 more line' })}
    </ToolbarButton>
  )
}
