import { ChevronRight } from 'lucide-react'
import { createContext, use, useState, type ReactNode } from 'react'

/** True where nothing starts folded, such as around content that a search led to. */
export const Unfolded = createContext(false)

/** The ids of open folds, so that they reopen when they are mounted again. */
const leftOpen = new Set<string>()

interface Props {
  /** With one, the fold stays open while it is off the page. */
  id?: string
  /** The row that is always shown. */
  summary: ReactNode
  /** A control of its own at the row's end. */
  aside?: ReactNode
  /** Rendered only while folded. */
  glimpse?: ReactNode
  /** Rendered only while unfolded. */
  children: ReactNode
}

export function Fold({ id, summary, aside, glimpse, children }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(use(Unfolded) || (id !== undefined && leftOpen.has(id)))
  const toggle = (): void => {
    if (id !== undefined) leftOpen[isOpen ? 'delete' : 'add'](id)
    setIsOpen(!isOpen)
  }
  return (
    <div className="fold">
      <div className="fold-head row">
        <button type="button" className="fold-toggle row list-row" aria-expanded={isOpen} onClick={toggle}>
          {summary}
          <ChevronRight size={13} className="fold-chevron" />
        </button>
        {aside}
      </div>
      {(isOpen || glimpse) && <div className="fold-body stack">{isOpen ? children : glimpse}</div>}
    </div>
  )
}
