/** Where an entry is, in pixels from the top of what the scroller shows. */
interface EntryBox {
  element: Element
  seq: number
  top: number
  bottom: number
}

export function entryBoxes(scroller: Element): EntryBox[] {
  const origin = scroller.getBoundingClientRect().top
  return Array.from(scroller.querySelectorAll<HTMLElement>('[data-seq]'), (element) => {
    const { top, bottom } = element.getBoundingClientRect()
    return { element, seq: Number(element.dataset.seq), top: top - origin, bottom: bottom - origin }
  })
}

export function distanceToEnd({ scrollHeight, scrollTop, clientHeight }: Element): number {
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
