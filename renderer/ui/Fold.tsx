import { ChevronRight } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import './fold.css'

interface Props {
  /** The row that is always shown. */
  summary: ReactNode
  /** A control of its own at the row's end. */
  aside?: ReactNode
  /** Rendered only while unfolded. */
  children: ReactNode
}

export function Fold({ summary, aside, children }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <div className="fold">
      <div className="fold-head">
        <button
          type="button"
          className="fold-toggle"
          aria-expanded={isOpen}
          onClick={() => {
            setIsOpen(!isOpen)
          }}
        >
          {summary}
          <ChevronRight size={13} className="fold-chevron" />
        </button>
        {aside}
      </div>
      {isOpen && <div className="fold-body">{children}</div>}
    </div>
  )
}
