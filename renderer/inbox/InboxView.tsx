import { Inbox } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { ItemCard } from '../items/ItemCard'
import { Breadcrumb } from '../navigation/Breadcrumb'
import { useOverview } from '../overview/store'
import { EmptyState } from '../ui/EmptyState'
import { ErrorBoundary } from '../ui/ErrorBoundary'
import './inbox.css'

export function InboxView(): ReactNode {
  const items = useOverview((overview) => overview.items)
  if (items.size === 0) {
    return (
      <EmptyState icon={Inbox} title="Nothing needs you">
        Prompts, denials, questions and plans from every session and depth arrive here.
      </EmptyState>
    )
  }
  return (
    <section className="inbox" aria-label="Inbox">
      <div className="column">
        <header>
          <h2>Inbox</h2>
          <span className="muted">{items.size} waiting, oldest first</span>
        </header>
        <ol>
          {[...items.values()].map((item) => (
            <InboxItem key={item.id} item={item} />
          ))}
        </ol>
      </div>
    </section>
  )
}

const InboxItem = memo(function InboxItem({ item }: { item: Item }): ReactNode {
  return (
    <li className="inbox-item">
      <Breadcrumb id={item.agentId} />
      <ErrorBoundary>
        <ItemCard item={item} />
      </ErrorBoundary>
    </li>
  )
})
