import { useEffect, type ReactNode } from 'react'
import { t } from '../../../ui/language'
import { attempt } from '../../../data/actions'
import { loadPage } from '../../../data/overview/pages'
import { useOverview } from '../../../data/overview/store'
import type { MoreRow } from './layout'

interface MoreSessionsProps extends MoreRow {
  top: number
  height: number
  /** It loads as soon as it is scrolled near. */
  isEager: boolean
}

/** Hidden from assistive technology like the headings. The keys that scroll to it load it too. */
export function MoreSessions({ count, top, height, isEager }: MoreSessionsProps): ReactNode {
  const since = useOverview((overview) => overview.since)
  useEffect(() => {
    // A click tries again, and says why it failed.
    if (isEager && since > 0) loadPage().catch(() => undefined)
  }, [isEager, since])

  return (
    <div
      className="tree-more row muted numeric"
      style={{ top, height }}
      data-loads={since > 0 ? '' : undefined}
      aria-hidden
      onClick={since > 0 ? attempt(() => loadPage()) : undefined}
    >
      {since > 0 ? t('{{count}} more…', { count }) : t('{{count}} more on offline machines', { count })}
    </div>
  )
}
