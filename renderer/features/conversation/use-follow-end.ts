import { useCallback, useEffect, useLayoutEffect } from 'react'
import { useStickToBottom, type StickToBottomInstance } from 'use-stick-to-bottom'

const FIRST_STEP_PX = 4
/** How long a smooth scroll may go on after its key, on a busy machine. */
const SMOOTH_SCROLL_MS = 1500

interface Follower extends StickToBottomInstance {
  /** For after a scroll by code. Stopping at the end would bring the Latest button over what was scrolled to. */
  stopUnlessAtEnd: () => void
  returnToEnd: () => void
}

/** Keeps a scroller at its end while its content grows, until the reader scrolls up. */
export function useFollowEnd(revision: unknown): Follower {
  const follower = useStickToBottom({ initial: 'instant', resize: 'instant' })
  const { scrollRef, contentRef, state, scrollToBottom, stopScroll } = follower

  // The library scrolls a frame late, which flickers, and does not notice the scroller itself being resized.
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => catchUp(state))
    for (const element of [scrollRef.current, contentRef.current]) if (element) observer.observe(element)
    return () => observer.disconnect()
  }, [scrollRef, contentRef, state])

  // A background tab gets no frames or resize events, so new content is also followed as it renders.
  useLayoutEffect(() => catchUp(state), [state, revision])

  // The library ignores scrolls while the content grows, so keys and the scrollbar could not leave a fast reply.
  useEffect(() => {
    const scroller = scrollRef.current
    if (!scroller) return
    let { scrollTop, clientWidth } = scroller
    const onScroll = (): void => {
      const hasMovedUp = scroller.scrollTop < scrollTop && scroller.clientWidth === clientWidth
      if (hasMovedUp && state.scrollDifference > 1) stopScroll()
      // A scroller that grows pulls its content down, which the library, listening next, would take for a scroll upwards.
      else if (state.isAtBottom && state.scrollDifference <= 1) state.ignoreScrollToTop = scroller.scrollTop
      scrollTop = scroller.scrollTop
      clientWidth = scroller.clientWidth
    }
    // Catching up would cancel a smooth scroll before its first step, so that step is taken here.
    const onInput = (event: KeyboardEvent | WheelEvent): void => {
      const isUp = 'key' in event ? ['ArrowUp', 'PageUp'].includes(event.key) : event.deltaY < 0
      const isNested =
        event.target instanceof Element && event.target.closest('pre, textarea, input, [role=combobox]')
      if (!isUp || isNested || !state.isAtBottom) return
      scroller.scrollTop -= FIRST_STEP_PX
      stopScroll()
    }
    const listening = new AbortController()
    const options = { passive: true, signal: listening.signal }
    scroller.addEventListener('scroll', onScroll, { ...options, capture: true })
    scroller.addEventListener('keydown', onInput, options)
    scroller.addEventListener('wheel', onInput, options)
    return () => listening.abort()
  }, [scrollRef, state, stopScroll])

  // The library takes a scroller that grew for a scroll upwards. A reader who is still at the end has not left it.
  useEffect(() => {
    if (!state.isAtBottom && state.scrollDifference <= 1) void scrollToBottom()
  }, [state, state.isAtBottom, scrollToBottom])

  const stopUnlessAtEnd = useCallback(() => {
    if (state.scrollDifference > 1) stopScroll()
  }, [state, stopScroll])

  // A smooth scroll upwards cannot be cancelled, so the end is held until that is over or the reader acts again.
  const returnToEnd = useCallback(() => {
    const jump = (): void => {
      void scrollToBottom('instant')
      catchUp(state)
    }
    const holding = new AbortController()
    const release = (): void => holding.abort()
    const options = { passive: true, signal: holding.signal }
    scrollRef.current?.addEventListener('scroll', jump, options)
    for (const type of ['keydown', 'wheel', 'pointerdown'])
      addEventListener(type, release, { ...options, capture: true })
    setTimeout(release, SMOOTH_SCROLL_MS)
    jump()
  }, [scrollRef, state, scrollToBottom])

  // The library also counts a reader who is near the end, though it no longer follows for them.
  return { ...follower, stopUnlessAtEnd, returnToEnd, isAtBottom: state.isAtBottom }
}

function catchUp(state: StickToBottomInstance['state']): void {
  if (state.isAtBottom) state.scrollTop = state.targetScrollTop
}
