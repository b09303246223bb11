import { Wallet } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { supervisor } from '../connection/supervisor'
import { Button } from '../ui/Button'
import { useAction } from '../ui/use-action'
import { Card } from './Card'

const TITLES: Record<string, string> = {
  day: 'Paused at the daily budget',
  agents: 'Paused at its cap on agents',
}

export function BudgetCard({ item }: { item: Item }): ReactNode {
  const { run, pending, error } = useAction()
  const settle = (method: 'inbox.allow' | 'inbox.deny') => () => {
    run(() => supervisor.call(method, { id: item.id }))
  }
  return (
    <Card
      item={item}
      icon={Wallet}
      tone="warning"
      title={TITLES[String(item.input.limit)] ?? 'Paused at its budget'}
      error={error}
    >
      <p className="card-reason">{item.reason}</p>
      <div className="actions">
        <Button variant="primary" pending={pending} onClick={settle('inbox.allow')}>
          Allow more
        </Button>
        <Button pending={pending} onClick={settle('inbox.deny')}>
          Stop the session
        </Button>
      </div>
    </Card>
  )
}
