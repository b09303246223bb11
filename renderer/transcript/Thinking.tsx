import { Brain } from 'lucide-react'
import type { ReactNode } from 'react'
import { oneLine } from '#shared/text'
import { Fold } from '../ui/Fold'

export function Thinking({ children }: { children: string }): ReactNode {
  if (!children.trim()) return null
  return (
    <Fold
      summary={
        <>
          <Brain size={14} />
          <span className="step-name muted">Thinking</span>
          <span className="step-subject truncate">{oneLine(children, 140)}</span>
        </>
      }
    >
      <p className="muted verbatim">{children}</p>
    </Fold>
  )
}
