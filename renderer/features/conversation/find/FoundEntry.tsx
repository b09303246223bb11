import {
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useState,
  type ReactNode,
  type RefObject,
} from 'react'
import type { AgentId } from '#shared/ids'
import { findRanges, withoutWrappers } from '#shared/search-text'
import { callsOf, textOf, type Entry, type ReplyBlock } from '#shared/transcript'
import { Unfolded } from '../../../ui/Fold'
import { useNavigation, type SearchTarget } from '../../../data/navigation'
import { EntryView } from '../transcript/EntryView'
import { loadAround } from '../transcript/store'
import { hasRow } from '../transcript/transcript'
import { keepMarked, scrollToFound } from './marks'

/** Where the sought entry is shown. A result is shown with its call, in the reply that made it. */
interface Target extends SearchTarget {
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

/** The nearest row, for an entry that has none. */
function placeNear(entries: readonly Entry[], seq: number): Place | undefined {
  const row = entries.find((entry) => entry.seq >= seq && hasRow(entry)) ?? entries.findLast(hasRow)
  return row && { seq: row.seq }
}

/**
 * Loads the entry that a search led to, scrolls to it and highlights the words. It scrolls only once, so the
 * reader can move on.
 */
export function useSearchTarget(
  agentId: AgentId,
  scrollerRef: RefObject<HTMLElement | null>,
  entries: readonly Entry[],
  onScroll: () => void,
): Target | undefined {
  const searchTarget = useNavigation((navigation) => navigation.searchTarget)
  const [arrival, setArrival] = useState<{ searchTarget: SearchTarget; place: Place | undefined }>()

  const afterScroll = useEffectEvent(onScroll)
  const goTo = useEffectEvent((wanted: SearchTarget) => {
    const arrive = (loaded: readonly Entry[]): void => {
      setArrival({
        searchTarget: wanted,
        place: placeOf(loaded, wanted.seq) ?? placeNear(loaded, wanted.seq),
      })
    }
    if (!placeOf(entries, wanted.seq)) return loadAround(agentId, wanted.seq, arrive)
    arrive(entries)
    return undefined
  })
  useEffect(() => (searchTarget && !searchTarget.isDone ? goTo(searchTarget) : undefined), [searchTarget])

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller || arrival?.searchTarget !== searchTarget) return
    scrollToFound(scroller, searchTarget.words)
    afterScroll()
    return keepMarked(scroller, searchTarget.words)
  }, [arrival, searchTarget, scrollerRef])

  return useMemo(
    () =>
      searchTarget && arrival?.place
        ? { ...arrival.searchTarget, ...arrival.place, isDone: searchTarget.isDone }
        : undefined,
    [arrival, searchTarget],
  )
}

interface Props {
  agentId: AgentId
  entry: Entry
  target: Target
}

/** The entry that a search led to, with the parts that match unfolded. */
export function FoundEntry({ agentId, entry, target }: Props): ReactNode {
  const unfolded = (part: Entry, key?: number): ReactNode => (
    <div key={key} className="found" data-marked={target.isDone ? undefined : ''}>
      <Unfolded value>
        <EntryView agentId={agentId} entry={part} />
      </Unfolded>
    </div>
  )
  // A match may be in what the model read, which a message's `display` stands in for.
  if (
    entry.kind === 'message' &&
    entry.display &&
    !entry.attachments &&
    target.words.length > 0 &&
    !holds(entry.display, target)
  ) {
    return unfolded({ ...entry, display: withoutWrappers(textOf(entry.content)).trim() })
  }
  if (entry.kind !== 'reply') return unfolded(entry)

  const matching = entry.content.filter((block) => matches(block, target))
  return entry.content.map((block, index) => {
    const part = { ...entry, content: [block] }
    return matching.length === 0 || matching.includes(block) ? (
      unfolded(part, index)
    ) : (
      <EntryView key={index} agentId={agentId} entry={part} />
    )
  })
}

function matches(block: ReplyBlock, target: Target): boolean {
  return target.callId
    ? block.type === 'tool_use' && block.id === target.callId
    : holds(wordsOf(block), target)
}

function holds(text: string, { words }: Target): boolean {
  return words.some((word) => findRanges(text, word, 1).length > 0)
}

function wordsOf(block: ReplyBlock): string {
  if (block.type === 'text') return block.text
  if (block.type === 'thinking') return block.thinking
  return block.type === 'tool_use' ? `${block.name} ${JSON.stringify(Object.values(block.input))}` : ''
}
