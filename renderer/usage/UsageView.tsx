import type { ReactNode } from 'react'

export function UsageView(): ReactNode {
  return null
}
