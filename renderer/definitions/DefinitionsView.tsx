import type { ReactNode } from 'react'

export function DefinitionsView(): ReactNode {
  return null
}
