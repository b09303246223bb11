import type { ReactNode } from 'react'
import { canBeSandboxed, type Item } from '#shared/inbox'
import { say, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { AlwaysAllow } from './AlwaysAllow'
import { ItemCalls } from './CallInput'
import { Card, CardButton, Outcome } from './Card'
import { allowEach, denyEach } from './commands'
import type { Items } from './groups'
import { useCardAction } from './use-card-action'
import { DENIAL_TITLES } from './wording'

/** A command that the sandbox stopped. */
export function BlockedCard({ items }: { items: Items }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  const { grants } = item
  const count = items.length
  const mayLeave = item.sandbox === 'outside'

  return (
    <Card item={item} title={DENIAL_TITLES.sandbox} error={error}>
      <ItemCalls items={items} />
      <p className="card-reason">{say(item.why)}</p>
      <Outcome item={item} />
      {item.status === 'open' && (
        <>
          {grants.length > 0 && (
            <p className="muted small">
              {t('An allowed host lasts for this session, and the command runs again in the sandbox.')}
            </p>
          )}
          {!mayLeave && (
            <p className="muted small">{t('The settings let no command run outside the sandbox.')}</p>
          )}
          <div className="actions">
            {grants.length > 0 && (
              <CardButton
                letter="S"
                variant="primary"
                pending={pending}
                onClick={() => run(() => allowEach(items, 'session'))}
              >
                {grants.length > 1 ? t('Allow these hosts') : t('Allow this host')}
              </CardButton>
            )}
            {mayLeave && (
              // Not the key that allows other cards, which a hurried hand presses unread.
              <CardButton letter="T" pending={pending} onClick={() => run(() => allowEach(items))}>
                {count > 1
                  ? t('Run all {{count}} outside the sandbox', { count })
                  : t('Run outside the sandbox')}
              </CardButton>
            )}
            <CardButton letter="D" pending={pending} onClick={() => run(() => denyEach(items))}>
              {count > 1 ? t('Dismiss all') : t('Dismiss')}
            </CardButton>
            <AlwaysAllow items={items} pending={pending} />
          </div>
        </>
      )}
    </Card>
  )
}

interface RunInSandboxProps {
  item: Item
  pending: boolean
  onClick: () => void
}

export function RunInSandbox({ item, ...button }: RunInSandboxProps): ReactNode {
  const capabilities = useOverview(({ sessions }) => sessions.get(item.sessionId)?.capabilities)
  if (!capabilities || !canBeSandboxed(item, capabilities) || item.sandbox === 'inside') return null
  return (
    <CardButton letter="B" {...button}>
      {t('Run in the sandbox')}
    </CardButton>
  )
}

/** In a session that has the sandbox, where allowing a command would run it. */
export function Placement({ item }: { item: Item }): ReactNode {
  if (!item.sandbox || item.status !== 'open') return null
  return (
    <p className="muted small">
      {item.sandbox === 'inside'
        ? t('If allowed, it runs in the sandbox.')
        : t('If allowed, it runs outside the sandbox.')}
    </p>
  )
}
