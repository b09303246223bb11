import type { ReactNode } from 'react'
import { t } from '../language'
import type { Items } from './alike'
import { Card } from './Card'
import { CardButton } from './CardButton'
import { allowEach, denyEach } from './commands'
import { useCardAction } from './use-card-action'
import { budgetTitle } from './wording'

export function BudgetCard({ items }: { items: Items }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  return (
    <Card item={item} title={budgetTitle(item)} error={error}>
      <p className="card-reason">{item.reason}</p>
      {item.status === 'open' && (
        <div className="actions">
          <CardButton
            letter="A"
            variant="primary"
            pending={pending}
            onClick={() => {
              run(() => allowEach(items))
            }}
          >
            {t('Allow more')}
          </CardButton>
          <CardButton
            letter="D"
            pending={pending}
            onClick={() => {
              run(() => denyEach(items))
            }}
          >
            {items.length > 1
              ? t('Stop all {{count}} sessions', { count: items.length })
              : t('Stop the session')}
          </CardButton>
        </div>
      )}
    </Card>
  )
}
