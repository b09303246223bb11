import { CircleAlert } from 'lucide-react'
import type { ReactNode } from 'react'

/** Nothing without children. */
export function ErrorText({ id, children }: { id?: string; children: ReactNode }): ReactNode {
  if (!children) return null
  return (
    <p id={id} className="error-text" role="alert">
      <CircleAlert size={14} />
      <span>{children}</span>
    </p>
  )
}
