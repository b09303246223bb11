import { useEffect, useEffectEvent, useLayoutEffect, useMemo, useState, type RefObject } from 'react'
import type { AgentId } from '#shared/ids'
import { callsOf, type Entry } from '#shared/transcript'
import { useNavigation, type Sought } from '../../../data/navigation'
import { loadAround } from '../transcript/store'
import { hasRow } from '../transcript/transcript'
import { keepMarked, scrollToFound } from './marks'

/** Where the sought entry is shown. A result is shown with its call, in the reply that made it. */
export interface Target extends Sought {
  callId?: string
}

type Place = Pick<Target, 'seq' | 'callId'>

function placeOf(entries: readonly Entry[], seq: number): Place | undefined {
  const entry = entries.find((each) => each.seq === seq)
  if (entry?.kind !== 'result') return entry && hasRow(entry) ? { seq } : undefined
  const { callId } = entry
  const reply = entries.findLast(
    (each) => each.seq < seq && each.kind === 'reply' && callsOf(each).some(({ id }) => id === callId),
  )
  return reply && { seq: reply.seq, callId }
}

/** For an entry that shows nothing of its own. */
function placeNear(entries: readonly Entry[], seq: number): Place | undefined {
  const row = entries.find((entry) => entry.seq >= seq && hasRow(entry)) ?? entries.findLast(hasRow)
  return row && { seq: row.seq }
}

/**
 * Loads the entry that a search led to, however far back it is, scrolls to it and marks the words.
 * It does so once, so that the reader can scroll on until the entry is dropped.
 */
export function useSought(
  agentId: AgentId,
  scrollerRef: RefObject<HTMLElement | null>,
  entries: readonly Entry[],
  onScroll: () => void,
): Target | undefined {
  const sought = useNavigation((navigation) => navigation.sought)
  const [arrival, setArrival] = useState<{ sought: Sought; place: Place | undefined }>()

  const beforeScroll = useEffectEvent(onScroll)
  const goTo = useEffectEvent((wanted: Sought) => {
    const arrive = (loaded: readonly Entry[]): void => {
      setArrival({ sought: wanted, place: placeOf(loaded, wanted.seq) ?? placeNear(loaded, wanted.seq) })
    }
    if (!placeOf(entries, wanted.seq)) return loadAround(agentId, wanted.seq, arrive)
    arrive(entries)
    return undefined
  })
  useEffect(() => (sought && !sought.isDone ? goTo(sought) : undefined), [sought])

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller || arrival?.sought !== sought) return
    beforeScroll()
    scrollToFound(scroller, sought.words)
    return keepMarked(scroller, sought.words)
  }, [arrival, sought, scrollerRef])

  return useMemo(
    () =>
      sought && arrival?.place ? { ...arrival.sought, ...arrival.place, isDone: sought.isDone } : undefined,
    [arrival, sought],
  )
}
