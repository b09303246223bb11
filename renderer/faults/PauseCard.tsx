import type { ReactNode } from 'react'
import { PAUSE_REMEDIES, PAUSE_TITLES, type Pause } from '#shared/faults'
import type { Items } from '../items/alike'
import { Card } from '../items/Card'
import { CardButton } from '../items/CardButton'
import { allowEach, denyEach } from '../items/commands'
import { useCardAction } from '../items/use-card-action'
import { t } from '../language'
import { KeyButton } from './KeyButton'

export function PauseCard({ items, pause }: { items: Items; pause: Pause }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  return (
    <Card item={item} title={t(PAUSE_TITLES[pause.cause])} error={error}>
      <p className="card-reason">{pause.detail}</p>
      {item.status === 'open' && (
        <>
          <p>{t(PAUSE_REMEDIES[pause.cause])}</p>
          <div className="actions">
            <CardButton
              letter="A"
              variant="primary"
              pending={pending}
              onClick={() => {
                run(() => allowEach([item]))
              }}
            >
              {t('Resume paused sessions')}
            </CardButton>
            <KeyButton cause={pause.cause} />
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
        </>
      )}
    </Card>
  )
}
