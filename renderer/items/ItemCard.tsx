import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { BudgetCard } from './BudgetCard'
import { DenialCard } from './DenialCard'
import { PlanCard } from './PlanCard'
import { PromptCard } from './PromptCard'
import { QuestionCard } from './QuestionCard'

/** A settled prompt leaves only its call's row behind. Every other item stays worth reading. */
export function hasCard({ kind, status }: Item): boolean {
  return status === 'open' || kind !== 'permission'
}

export function ItemCard({ item }: { item: Item }): ReactNode {
  switch (item.kind) {
    case 'permission':
      return <PromptCard item={item} />
    case 'budget':
      return <BudgetCard item={item} />
    case 'denial':
      return <DenialCard item={item} />
    case 'question':
      return <QuestionCard item={item} />
    case 'plan':
      return <PlanCard item={item} />
  }
}
