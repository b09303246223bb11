import { Component, type ReactNode, type RefObject } from 'react'
import { entryBoxes } from './geometry'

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
