import type { ReactNode } from 'react'
import { t } from './language'
import { Copyable } from './Copy'
import { revealHidden } from './hidden-characters'
import './code.css'

/** Text that the user judges by reading it, so no character may hide in it. */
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

/** Whole, however long: the end of a command matters as much as its start. */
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
