import { useEffectEvent, useLayoutEffect, useRef, useState, type RefObject } from 'react'
import { distanceToEnd, openCards } from './geometry'

/** How near the end still counts as being there. */
const SLACK_PX = 24

interface StickToBottom {
  scrollerRef: RefObject<HTMLDivElement | null>
  contentRef: RefObject<HTMLDivElement | null>
  isAtBottom: boolean
  jumpToBottom: () => void
  /** Stops following, before a scroll that is not the reader's. */
  letGo: () => void
}

/**
 * Follows growing content for as long as the reader stays at its end. It starts on an open card, if any.
 * Content that `hasLater` pages grows by what the reader has yet to read, and is not followed.
 * `revision` changes when content is loaded or dropped, which moves the scroll position without the reader.
 */
export function useStickToBottom(hasLater = false, revision?: unknown): StickToBottom {
  const scrollerRef = useRef<HTMLDivElement>(null)
  const contentRef = useRef<HTMLDivElement>(null)
  const [isAtBottom, setIsAtBottom] = useState(true)
  const sticks = useRef(true)
  const lastTop = useRef(0)
  const canStick = useEffectEvent(() => !hasLater)

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    const content = contentRef.current
    if (!scroller || !content) return
    const isNearEnd = (): boolean => distanceToEnd(scroller) < SLACK_PX

    scroller.scrollTop = scroller.scrollHeight
    openCards(scroller)[0]?.scrollIntoView({ block: 'nearest' })
    sticks.current = isNearEnd()
    lastTop.current = scroller.scrollTop

    let width = scroller.clientWidth
    // Growth also moves the end away, so only a move upwards lets go of it, unless the text was wrapped anew.
    const track = (): void => {
      const hasMovedUp = scroller.scrollTop < lastTop.current && scroller.clientWidth === width
      sticks.current = canStick() && (isNearEnd() || (sticks.current && !hasMovedUp))
      lastTop.current = scroller.scrollTop
      setIsAtBottom(sticks.current)
    }
    const observer = new ResizeObserver(() => {
      track()
      width = scroller.clientWidth
      if (sticks.current) scroller.scrollTop = scroller.scrollHeight
      lastTop.current = scroller.scrollTop
    })
    // What the reader unfolds should open downwards, from where they clicked.
    const letGoToUnfold = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]')) sticks.current = false
    }

    const listening = new AbortController()
    scroller.addEventListener('scroll', track, { passive: true, signal: listening.signal })
    scroller.addEventListener('click', letGoToUnfold, { signal: listening.signal })
    observer.observe(content)
    observer.observe(scroller)
    return () => {
      listening.abort()
      observer.disconnect()
    }
  }, [])

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    if (!scroller) return
    // A page in the background observes no sizes.
    if (sticks.current && canStick()) scroller.scrollTop = scroller.scrollHeight
    lastTop.current = scroller.scrollTop
  }, [revision])

  const jumpToBottom = (): void => {
    sticks.current = true
    scrollerRef.current?.scrollTo({ top: scrollerRef.current.scrollHeight })
  }
  const letGo = (): void => {
    sticks.current = false
  }
  return { scrollerRef, contentRef, isAtBottom, jumpToBottom, letGo }
}
