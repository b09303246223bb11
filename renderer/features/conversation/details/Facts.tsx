import type { ReactNode } from 'react'

interface SectionProps {
  title: ReactNode
  /** A control at the end of the heading's row. */
  action?: ReactNode
  children: ReactNode
}

export function Section({ title, action, children }: SectionProps): ReactNode {
  return (
    <section className="details-section">
      <header>
        <h3>{title}</h3>
        {action}
      </header>
      {children}
    </section>
  )
}

interface FactProps {
  name: string
  /** How the figure is worked out. */
  hint?: string
  /** A meter or a control, on a line of its own. */
  below?: ReactNode
  children: ReactNode
}

export function Fact({ name, hint, below, children }: FactProps): ReactNode {
  return (
    <div className="fact" title={hint}>
      <dt className="muted">{name}</dt>
      <dd>{children}</dd>
      {below && <dd className="fact-below">{below}</dd>}
    </div>
  )
}
