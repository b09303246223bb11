import { createContext, use, useEffect, useState } from 'react'
import { useOverview } from '../../../data/overview/store'
import { useAction, type Action } from '../../../ui/hooks'
import type { Items } from './groups'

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

  const answer = (work: () => unknown): void => {
    if (!isSteady) return
    run(async () => {
      onAnswer?.(true)
      try {
        await work()
      } catch (failure) {
        onAnswer?.(false)
        throw failure
      }
    })
  }
  return { run: answer, pending: pending || !isSteady, error }
}

/** Longer than a person needs to notice a change and stop a key press. */
const HOLD_MS = 500

/**
 * False for a moment after `shown` appears or changes, when a press was meant for what was there before.
 * Typing prolongs that moment, so the rest of a sentence never turns into commands.
 */
export function useSteady(shown = ''): boolean {
  const [steady, setSteady] = useState<string | null>(null)
  const isSteady = steady === shown
  if (steady !== null && !isSteady) setSteady(null)

  useEffect(() => {
    if (isSteady) return
    let timer = setTimeout(setSteady, HOLD_MS, shown)
    const prolong = ({ key }: KeyboardEvent): void => {
      if (key.length > 1) return
      clearTimeout(timer)
      timer = setTimeout(setSteady, HOLD_MS, shown)
    }
    document.addEventListener('keydown', prolong)
    return () => {
      clearTimeout(timer)
      document.removeEventListener('keydown', prolong)
    }
  }, [shown, isSteady])
  return isSteady
}
