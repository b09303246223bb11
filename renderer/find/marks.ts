import { findRanges } from '#shared/search-text'

/** A single letter may stand thousands of times in one output. */
const MARKS_PER_TEXT = 100

function rangesIn(root: Element, words: readonly string[]): StaticRange[] {
  const ranges: StaticRange[] = []
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const word of new Set(words)) {
      for (const [startOffset, endOffset] of findRanges(node.textContent ?? '', word, MARKS_PER_TEXT)) {
        ranges.push(new StaticRange({ startContainer: node, startOffset, endContainer: node, endOffset }))
      }
    }
  }
  return ranges
}

function foundRanges(root: Element, words: readonly string[]): StaticRange[] {
  return [...root.querySelectorAll('.found')].flatMap((found) => rangesIn(found, words))
}

/** Marks the words without touching the page's elements, which are React's. Returns what ends that. */
export function keepMarked(root: Element, words: readonly string[]): () => void {
  const mark = (): void => {
    CSS.highlights.set('match', new Highlight(...rangesIn(root, words)))
    CSS.highlights.set('found', new Highlight(...foundRanges(root, words)))
  }
  const observer = new MutationObserver(mark)
  observer.observe(root, { childList: true, characterData: true, subtree: true })
  mark()
  return () => {
    observer.disconnect()
    CSS.highlights.clear()
  }
}

/** Brings the first match in the found entry to the middle, through every box that scrolls around it. */
export function scrollToFound(scroller: Element, words: readonly string[]): void {
  const ranges = foundRanges(scroller, words)
  const match =
    ranges.find(({ endContainer }) => !endContainer.parentElement?.closest('.fold-head')) ?? ranges[0]
  if (!match) {
    scroller.querySelector('.found')?.scrollIntoView({ block: 'center' })
    return
  }
  const range = new Range()
  range.setStart(match.startContainer, match.startOffset)
  range.setEnd(match.endContainer, match.endOffset)
  for (let box = match.endContainer.parentElement; box && scroller.contains(box); box = box.parentElement) {
    const { top, left, width, height } = box.getBoundingClientRect()
    const place = range.getBoundingClientRect()
    const isBeyondEdge = box !== scroller && box.matches('pre') && place.right > left + width
    box.scrollBy(isBeyondEdge ? place.left - left - width / 2 : 0, place.top - top - height / 2)
  }
}
