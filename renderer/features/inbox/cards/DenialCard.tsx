import { use, type ReactNode } from 'react'
import { canBeAllowed, type Item } from '#shared/inbox'
import { canBeRetried } from '#shared/sessions'
import { keyLabel } from '../../../ui/keys'
import { say, t } from '../../../ui/language'
import { retryInForeground } from '../../../data/actions'
import { sessionOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { countAgents, countOthers, type Items } from './groups'
import { AlwaysAllow } from './AlwaysAllow'
import { ItemCalls } from './CallInput'
import { Card, CardButton, Outcome } from './Card'
import { allowEach, denyEach, retryEach } from './commands'
import { Placement, RunInSandbox } from './sandbox'
import { InInbox, useCardAction } from './use-card-action'
import { DENIAL_TITLES } from './wording'

export function DenialCard({ items }: { items: Items }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  const isInInbox = use(InInbox) !== null
  const canRetry = useOverview((overview) =>
    items.every(({ agentId }) => {
      const agent = overview.agents.get(agentId)
      return agent && canBeRetried(agent, sessionOf(overview, agentId)?.capabilities)
    }),
  )
  const canReplay = useOverview(
    (overview) => sessionOf(overview, item.agentId)?.capabilities.replay !== false,
  )
  const canAllow = canReplay && canBeAllowed(item)
  const cause = DENIAL_TITLES[item.cause ?? 'user']
  const count = countAgents(items)

  return (
    <Card item={item} title={item.tool === 'Bash' ? cause : `${cause}: ${item.tool}`} error={error}>
      <ItemCalls items={items} />
      {item.status !== 'refused' && (
        <p className="card-reason">
          {say(item.why)} {item.status === 'open' && !isInInbox && <Others item={item} />}
        </p>
      )}
      {canAllow && <Placement item={item} />}
      <Outcome item={item} />
      {item.status === 'open' && (
        <div className="actions">
          {canRetry && (
            <CardButton
              letter="R"
              // In a transcript too, where the key belongs to the selected agent.
              hint={keyLabel('alt+r')}
              variant={count > 1 && canAllow ? undefined : 'primary'}
              pending={pending}
              onClick={() => run(() => (isInInbox ? retryEach(items) : retryInForeground(item.agentId)))}
            >
              {count > 1 ? t('Retry all {{count}} in foreground', { count }) : t('Retry in foreground')}
            </CardButton>
          )}
          {canAllow && (
            <CardButton
              letter="A"
              variant={count > 1 ? 'primary' : undefined}
              pending={pending}
              onClick={() => run(() => allowEach(items))}
            >
              {count > 1 ? t('Allow once and resume all {{count}}', { count }) : t('Allow once and resume')}
            </CardButton>
          )}
          <RunInSandbox
            item={item}
            pending={pending}
            onClick={() => run(() => allowEach(items, 'sandboxed'))}
          />
          <CardButton letter="D" pending={pending} onClick={() => run(() => denyEach(items))}>
            {items.length > 1 ? t('Dismiss all') : t('Dismiss')}
          </CardButton>
          <AlwaysAllow items={items} pending={pending} />
        </div>
      )}
    </Card>
  )
}

function Others({ item }: { item: Item }): ReactNode {
  const count = useOverview((overview) => countOthers(overview, item))
  return (
    count > 0 &&
    t('{{count}} other agents were denied the same.', { count, one: '1 other agent was denied the same.' })
  )
}
