import type { ReactNode } from 'react'
import { formatAge } from './format'
import { useNow } from './use-now'

export function Age({ since }: { since: number }): ReactNode {
  const now = useNow(30_000)
  const date = new Date(since)
  return (
    <time className="numeric" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {formatAge(now - since)}
    </time>
  )
}
