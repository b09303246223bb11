import type { ReactNode } from 'react'
import { formatAge } from './format'
import { useNow } from './hooks'
import { language } from './language'

const WEEK_MS = 7 * 24 * 60 * 60 * 1000
const day = new Intl.DateTimeFormat(language, { dateStyle: 'medium' })

/** After a week, the date says more than the age. */
export function Age({ since, className = '' }: { since: number; className?: string }): ReactNode {
  const now = useNow(30_000)
  const date = new Date(since)
  return (
    <time
      className={`numeric ${className}`}
      dateTime={date.toISOString()}
      title={date.toLocaleString(language)}
    >
      {now - since < WEEK_MS ? formatAge(now - since) : day.format(date)}
    </time>
  )
}
