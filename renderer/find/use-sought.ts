import { useEffect, useEffectEvent, useMemo, type RefObject } from 'react'
import type { AgentId } from '#shared/ids'
import { callsOf, type Entry } from '#shared/transcript'
import { useNavigation, type Sought } from '../navigation/store'
import { loadAround, useTranscript } from '../transcript/store'
import { keepMarked, scrollToFound } from './marks'

/** Where the sought entry is shown. A result is shown with its call, in the reply that made it. */
export interface Target extends Sought {
  callId?: string
}

function placeOf(entries: readonly Entry[], seq: number): Pick<Target, 'seq' | 'callId'> | undefined {
  const entry = entries.find((each) => each.seq === seq)
  if (entry?.kind !== 'result') return entry && { seq }
  const { callId } = entry
  const reply = entries.findLast(
    (each) => each.seq < seq && each.kind === 'reply' && callsOf(each).some(({ id }) => id === callId),
  )
  return reply && { seq: reply.seq, callId }
}

/** Loads the entry that a search led to, however far back it is, scrolls to it and marks the words. */
export function useSought(
  agentId: AgentId,
  scrollerRef: RefObject<HTMLElement | null>,
  onScroll: () => void,
): Target | undefined {
  const sought = useNavigation((navigation) => navigation.sought)
  const entries = useTranscript(agentId, (transcript) => transcript.entries)
  const target = useMemo(() => {
    const place = sought && entries && placeOf(entries, sought.seq)
    return place ? { ...sought, ...place } : undefined
  }, [sought, entries])
  const isLoaded = target !== undefined

  const missingSeq = isLoaded ? undefined : sought?.seq
  useEffect(
    () => (missingSeq === undefined ? undefined : loadAround(agentId, missingSeq)),
    [agentId, missingSeq],
  )

  const beforeScroll = useEffectEvent(onScroll)
  useEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller || !isLoaded || !sought || sought.isDone) return
    beforeScroll()
    scrollToFound(scroller, sought.words)
    return keepMarked(scroller, sought.words)
  }, [sought, isLoaded, scrollerRef])

  return target
}
