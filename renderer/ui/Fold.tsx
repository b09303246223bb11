import { ChevronRight } from 'lucide-react'
import { createContext, use, useState, type ReactNode } from 'react'
import './fold.css'

/** True around content that a search led to, where nothing starts folded. */
export const Unfolded = createContext(false)

interface Props {
  /** The row that is always shown. */
  summary: ReactNode
  /** A control of its own at the row's end. */
  aside?: ReactNode
  /** Rendered only while unfolded. */
  children: ReactNode
}

export function Fold({ summary, aside, children }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(use(Unfolded))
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
