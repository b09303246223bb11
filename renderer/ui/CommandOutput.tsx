import { memo, type ReactNode } from 'react'
import { useStickToBottom } from 'use-stick-to-bottom'
import { plainLine, type Output, type OutputLine } from '#shared/commands'
import { Copyable } from './Copy'
import { t } from './language'

const GLIMPSE_LINES = 8

/** All that is kept of a command's output. It shows the end, and stays there until the reader scrolls up. */
export function CommandOutput({ output: { first, lines } }: { output: Output }): ReactNode {
  const { scrollRef, contentRef } = useStickToBottom({ initial: 'instant', resize: 'instant' })
  return (
    <Copyable text={lines.map(plainLine).join('\n')} label={t('Copy output')}>
      <pre ref={scrollRef} className="command-output code-block scrolling verbatim" tabIndex={0}>
        <span ref={contentRef}>
          {first > 0 && <span className="muted">{t('Earlier lines are left out.')}</span>}
          {lines.map((line, index) => (
            <Line key={first + index} line={line} />
          ))}
        </span>
      </pre>
    </Copyable>
  )
}

/** The last few lines, each on one row, so that its height stays the same while they change. */
export function OutputGlimpse({ output: { first, lines } }: { output: Output }): ReactNode {
  const start = Math.max(0, lines.length - GLIMPSE_LINES)
  return (
    <pre className="command-output glimpse code-block">
      <span>
        {lines.slice(start).map((line, index) => (
          <Line key={first + start + index} line={line} />
        ))}
      </span>
    </pre>
  )
}

const Line = memo(function Line({ line }: { line: OutputLine }): ReactNode {
  return (
    <span>
      {line.map(({ text, color, ...switches }, index) => (
        <span key={index} data-hue={color} data-style={Object.keys(switches).join(' ') || undefined}>
          {text}
        </span>
      ))}
      {'\n'}
    </span>
  )
})
