import { Brain } from 'lucide-react'
import type { ReactNode } from 'react'
import { oneLine } from '#shared/text'
import { t } from '../../../ui/language'
import { Fold } from '../../../ui/Fold'

export function Thinking({ id, children }: { id: string; children: string }): ReactNode {
  if (!children.trim()) return null
  return (
    <Fold
      id={id}
      summary={
        <>
          <Brain size={14} />
          <span className="step-name muted">{t('Thoughts')}</span>
          <span className="step-subject truncate">{oneLine(children, 140)}</span>
        </>
      }
    >
      <p className="muted verbatim">{children}</p>
    </Fold>
  )
}
