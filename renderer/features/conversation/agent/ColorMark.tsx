import type { ReactNode } from 'react'
import type { Agent } from '#shared/sessions'

/** The `color` of the agent's definition, if that is one. */
export function ColorMark({ agent: { color } }: { agent: Agent }): ReactNode {
  return color && CSS.supports('color', color) && <span className="color-mark" style={{ color }} />
}
