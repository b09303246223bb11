import type { ReactNode } from 'react'
import { missingVariables } from '#shared/faults'
import type { Item } from '#shared/inbox'
import type { Items } from './alike'
import { BudgetCard } from './BudgetCard'
import { DenialCard } from './DenialCard'
import { EnvironmentCard } from './EnvironmentCard'
import { PlanCard } from './PlanCard'
import { PromptCard } from './PromptCard'
import { QuestionCard } from './QuestionCard'

/** A settled prompt leaves only its call's row behind. Every other item stays worth reading. */
export function hasCard({ kind, status }: Item): boolean {
  return status === 'open' || kind !== 'permission'
}

export function ItemCard({ item }: { item: Item }): ReactNode {
  return <GroupCard items={[item]} />
}

/** One card whose buttons answer all of `items`. */
export function GroupCard({ items }: { items: Items }): ReactNode {
  const [item] = items
  const names = missingVariables(item)
  if (names) return <EnvironmentCard items={items} names={names} />
  switch (item.kind) {
    case 'permission':
      return <PromptCard items={items} />
    case 'budget':
      return <BudgetCard items={items} />
    case 'denial':
      return <DenialCard items={items} />
    case 'question':
      return <QuestionCard item={item} />
    case 'plan':
      return <PlanCard item={item} />
  }
}
