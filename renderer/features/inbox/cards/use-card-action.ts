import { createContext, use } from 'react'
import { useAction, type Action } from '../../../ui/hooks'
import { useOverview } from '../../../data/overview/store'
import type { Items } from './alike'
import { useSteady } from './use-steady'

/** Told when the user answers, and again if that failed. */
export type OnAnswer = (isAnswered: boolean) => void

/** Set around the inbox's card. A transcript's cards take no keys, which may be meant for its message box. */
export const InInbox = createContext<OnAnswer | null>(null)

/** Answers a card. It counts as pending, and does nothing, while the card has only just appeared or moved. */
export function useCardAction(items: Items): Action {
  const onAnswer = use(InInbox)
  const { run, pending, error } = useAction()
  const shown = useOverview((overview) => {
    // In a transcript, a card moves when another of its agent's comes or goes.
    const neighbours = onAnswer
      ? items
      : [...overview.items.values()].filter(({ agentId }) => agentId === items[0].agentId)
    return neighbours.map(({ id }) => id).join()
  })
  const isSteady = useSteady(shown)

  const answer = (work: () => Promise<unknown>): void => {
    if (!isSteady) return
    run(() => {
      onAnswer?.(true)
      return work().catch((failure: unknown) => {
        onAnswer?.(false)
        throw failure
      })
    })
  }
  return { run: answer, pending: pending || !isSteady, error }
}
