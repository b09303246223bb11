import type { ReactNode } from 'react'
import { keepsTrying, PAUSE_REMEDIES, pauseOf } from '#shared/faults'
import { t } from '../../../ui/language'
import { announce, halt } from '../../../data/actions'
import { useOverview } from '../../../data/overview/store'
import type { Items } from './alike'
import { Card } from './Card'
import { CardButton } from './CardButton'
import { allowEach, denyEach } from './commands'
import { KeyButton } from './KeyButton'
import { useCardAction } from './use-card-action'
import { budgetTitle, offerOf } from './wording'

/** Sessions that are held: at a limit, or by a fault of the API. */
export function BudgetCard({ items }: { items: Items }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  const pause = pauseOf(item)
  return (
    <Card item={item} title={budgetTitle(item)} error={error}>
      <p className="card-reason">{pause ? pause.detail : offerOf(item)}</p>
      {pause && item.status === 'open' && <p>{t(PAUSE_REMEDIES[pause.cause])}</p>}
      {item.status === 'open' && (
        <div className="actions">
          <CardButton
            letter="A"
            variant="primary"
            pending={pending}
            onClick={() => {
              // Ending one pause ends them all.
              run(() => allowEach(pause ? [item] : items))
            }}
          >
            {pause ? t(keepsTrying(item) ? 'Try now' : 'Resume paused sessions') : t('Allow more')}
          </CardButton>
          {pause && <KeyButton cause={pause.cause} />}
          <CardButton letter="D" pending={pending} onClick={() => run(() => stopSessions(items))}>
            {items.length > 1
              ? t('Stop all {{count}} sessions', { count: items.length })
              : t('Stop the session')}
          </CardButton>
        </div>
      )}
    </Card>
  )
}

async function stopSessions(items: Items): Promise<void> {
  const { sessions } = useOverview.getState()
  const leads = new Set(items.flatMap(({ sessionId }) => sessions.get(sessionId)?.leadId ?? []))
  const denying = denyEach(items)
  announce('stop', await Promise.all([...leads].map((id) => halt(id, () => denying))))
}
