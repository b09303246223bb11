import type { ReactNode } from 'react'
import { t } from '../../../ui/language'
import type { Items } from './alike'
import { Card } from './Card'
import { CardButton } from './CardButton'
import { allowEach, allowEachWithLoginShell, denyEach } from './commands'
import { useCardAction } from './use-card-action'
import { budgetTitle } from './wording'

/** Sessions that a restart has left without some of their variables. */
export function EnvironmentCard({ items, names }: { items: Items; names: string[] }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  const answer = (settle: (items: Items) => Promise<void>) => () => run(() => settle(items))
  return (
    <Card item={item} title={budgetTitle(item)} error={error}>
      <p className="card-reason">
        <code>{names.join(', ')}</code>
      </p>
      {item.status === 'open' && (
        <>
          <p>
            {t(
              'Treeline has restarted, and it never stores these values. To give them back, send the session a message from a shell that has them.',
            )}
          </p>
          <div className="actions">
            <CardButton letter="A" variant="primary" pending={pending} onClick={answer(allowEach)}>
              {t('Go on without them')}
            </CardButton>
            <CardButton letter="S" pending={pending} onClick={answer(allowEachWithLoginShell)}>
              {t('Use my login shell’s values')}
            </CardButton>
            <CardButton letter="D" pending={pending} onClick={answer(denyEach)}>
              {items.length > 1
                ? t('Stop all {{count}} sessions', { count: items.length })
                : t('Stop the session')}
            </CardButton>
          </div>
        </>
      )}
    </Card>
  )
}
