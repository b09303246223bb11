import { Component, useEffect, useEffectEvent, useRef, type ReactNode, type RefObject } from 'react'
import type { AgentId } from '#shared/ids'
import type { Entry } from '#shared/transcript'
import { useAction, type Action } from '../../../ui/hooks'
import { keepOnly, loadEarlier, loadLater } from './store'

/** Where an entry is, in pixels from the top of what the scroller shows. */
interface EntryBox {
  element: Element
  seq: number
  top: number
  bottom: number
}

function entryBoxes(scroller: Element): EntryBox[] {
  const origin = scroller.getBoundingClientRect().top
  return Array.from(scroller.querySelectorAll<HTMLElement>('[data-seq]'), (element) => {
    const { top, bottom } = element.getBoundingClientRect()
    return { element, seq: Number(element.dataset.seq), top: top - origin, bottom: bottom - origin }
  })
}

function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: Element): number {
  return scrollHeight - scrollTop - clientHeight
}

export function openCards(scroller: Element): Element[] {
  return [...scroller.querySelectorAll('.card[data-status="open"]')]
}

export function isInSight(element: Element, scroller: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect()
  const frame = scroller.getBoundingClientRect()
  return bottom > frame.top && top < frame.bottom
}

/** More is loaded when an edge comes this near. */
const LOAD_SCREENS = 2
/** What is farther away is dropped. The gap to `LOAD_SCREENS` keeps it from being loaded again at once. */
const KEEP_SCREENS = 4
/** Up to this many entries, none is dropped. */
const FEW_ENTRIES = 120

export function isNearStart({ scrollTop, clientHeight }: Element): boolean {
  return scrollTop < clientHeight * LOAD_SCREENS
}

interface Loaded {
  entries: readonly Entry[]
  hasLater: boolean
}

/** Loads entries as the reader nears an edge of the loaded ones, and drops those left far behind. */
export function useSlidingWindow(
  agentId: AgentId,
  scrollerRef: RefObject<HTMLElement | null>,
  { entries, hasLater }: Loaded,
): Action {
  const loading = useAction()
  const trimmed = useRef(entries)

  const load = useEffectEvent((scroller: HTMLElement) => {
    const reach = scroller.clientHeight * LOAD_SCREENS
    if (hasLater && distanceToEnd(scroller) < reach) loading.run(() => loadLater(agentId))
    else if ((entries[0]?.seq ?? 1) > 1 && isNearStart(scroller)) loading.run(() => loadEarlier(agentId))
  })

  useEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller || entries === trimmed.current || entries.length <= FEW_ENTRIES) return
    trimmed.current = entries
    keepOnly(agentId, ...nearSeqs(scroller, entries))
  }, [agentId, entries, scrollerRef])

  // A load that failed is tried again when the reader scrolls, not in a loop.
  const isReady = !loading.pending && !loading.error
  useEffect(() => {
    if (isReady && scrollerRef.current) load(scrollerRef.current)
  }, [entries, isReady, scrollerRef])

  useEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller) return
    const look = (): void => load(scroller)
    // A pane that was hidden may hold too little to be scrolled.
    const observer = new ResizeObserver(look)
    observer.observe(scroller)
    scroller.addEventListener('scroll', look, { passive: true })
    return () => {
      observer.disconnect()
      scroller.removeEventListener('scroll', look)
    }
  }, [scrollerRef])

  return loading
}

/** The first entry that is near the reader, and the first after it that is not. */
function nearSeqs(scroller: Element, entries: readonly Entry[]): [number, number] {
  const height = scroller.clientHeight
  // A hidden pane cannot be measured, so it keeps the newest entries.
  if (height === 0) return [entries.at(-FEW_ENTRIES)?.seq ?? 1, Infinity]
  const boxes = entryBoxes(scroller)
  const first = boxes.findLast(({ top }) => top < -height * KEEP_SCREENS)
  const beyond = boxes.find(({ top }) => top > height * (KEEP_SCREENS + 1))
  return [first?.seq ?? 1, beyond?.seq ?? Infinity]
}

interface Props {
  scrollerRef: RefObject<HTMLElement | null>
  firstSeq: number
  children: ReactNode
}

interface Place {
  element: Element
  top: number
}

/**
 * Keeps the entry in sight where it is while entries come or go above it. The browser mostly does so by itself,
 * but not at the very top. It is a class because no hook runs just before React changes the page.
 */
export class HoldPlace extends Component<Props> {
  override getSnapshotBeforeUpdate({ firstSeq }: Props): Place | null {
    const scroller = this.props.scrollerRef.current
    if (!scroller || firstSeq === this.props.firstSeq) return null
    const boxes = entryBoxes(scroller)
    return boxes.find(({ bottom }) => bottom > 0) ?? boxes.at(-1) ?? null
  }

  override componentDidUpdate(_props: Props, _state: unknown, place: Place | null): void {
    const scroller = this.props.scrollerRef.current
    if (!scroller || !place?.element.isConnected) return
    const shift = place.element.getBoundingClientRect().top - scroller.getBoundingClientRect().top - place.top
    if (Math.abs(shift) >= 1) scroller.scrollTop += shift
  }

  override render(): ReactNode {
    return this.props.children
  }
}
