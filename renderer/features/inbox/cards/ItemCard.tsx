import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { OnMachine } from '../../../ui/machine'
import type { Items } from './groups'
import { DenialCard } from './DenialCard'
import { EnvironmentCard, LimitCard, PauseCard } from './HoldCards'
import { PlanCard } from './PlanCard'
import { PromptCard } from './PromptCard'
import { QuestionCard } from './QuestionCard'
import { BlockedCard } from './sandbox'
import { TerminalCard } from './TerminalCard'

/** A settled prompt needs no card, since its call's row shows what happened. */
export function hasCard({ kind, status }: Item): boolean {
  return status === 'open' || (kind !== 'permission' && kind !== 'terminal')
}

export function ItemCard({ item }: { item: Item }): ReactNode {
  return <GroupCard items={[item]} />
}

/** One card whose buttons answer all of `items`. */
export function GroupCard({ items }: { items: Items }): ReactNode {
  return (
    <OnMachine name={items[0].machine}>
      <CardOfType items={items} />
    </OnMachine>
  )
}

function CardOfType({ items }: { items: Items }): ReactNode {
  const [item] = items
  switch (item.type) {
    case 'permission':
      return <PromptCard items={items} />
    case 'limit':
      return <LimitCard item={item} items={items} />
    case 'pause':
      return <PauseCard item={item} items={items} />
    case 'environment':
      return <EnvironmentCard item={item} items={items} />
    case 'denial':
      return items[0].cause === 'sandbox' ? <BlockedCard items={items} /> : <DenialCard items={items} />
    case 'question':
    case 'idle-team':
      return <QuestionCard item={item} />
    case 'terminal':
      return <TerminalCard item={item} />
    case 'plan':
      return <PlanCard item={item} />
  }
}
