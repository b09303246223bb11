import { Ban } from 'lucide-react'
import type { ReactNode } from 'react'
import { canBeAllowed, type Item } from '#shared/inbox'
import { isDelegate } from '#shared/sessions'
import { supervisor } from '../connection/supervisor'
import { sessionOf } from '../overview/queries'
import { useAgent, useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { useAction } from '../ui/use-action'
import { AlwaysAllow } from './AlwaysAllow'
import { ItemCall } from './CallInput'
import { Card } from './Card'
import { retryInForeground } from './commands'
import { Outcome } from './Outcome'
import { DENIAL_TITLES } from './wording'

export function DenialCard({ item }: { item: Item }): ReactNode {
  const { id, agentId } = item
  const { run, pending, error } = useAction()
  const agent = useAgent(agentId)
  const isImported = useOverview((overview) => Boolean(sessionOf(overview, agentId)?.imported))
  const cause = DENIAL_TITLES[item.cause ?? 'user']

  return (
    <Card
      item={item}
      icon={Ban}
      tone="danger"
      title={item.tool === 'Bash' ? cause : `${cause}: ${item.tool}`}
      error={error}
    >
      <ItemCall item={item} />
      {item.status !== 'refused' && <p className="card-reason">{item.reason}</p>}
      <Outcome item={item} />
      {item.status === 'open' && (
        <div className="actions">
          {agent && isDelegate(agent) && (
            <Button
              variant="primary"
              pending={pending}
              onClick={() => {
                run(() => retryInForeground(agentId))
              }}
            >
              Retry in foreground
            </Button>
          )}
          {!isImported && canBeAllowed(item) && (
            <Button
              pending={pending}
              onClick={() => {
                run(() => supervisor.call('inbox.allow', { id }))
              }}
            >
              Allow once and resume
            </Button>
          )}
          <AlwaysAllow item={item} />
          <Button
            pending={pending}
            onClick={() => {
              run(() => supervisor.call('inbox.deny', { id }))
            }}
          >
            Dismiss
          </Button>
        </div>
      )}
    </Card>
  )
}
