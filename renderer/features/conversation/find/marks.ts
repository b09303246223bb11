import { findRanges } from '#shared/search-text'

/** A single letter may stand thousands of times in one output. */
const MARKS_PER_TEXT = 100

/** The text nodes of each block, since a match may run across emphasis or highlighted tokens. */
function runsIn(root: Element): Node[][] {
  const runs = new Map<Element | null | undefined, Node[]>()
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const block = node.parentElement?.closest('pre, p, li, td, .exact') ?? node.parentElement
    const run = runs.get(block) ?? []
    run.push(node)
    runs.set(block, run)
  }
  return [...runs.values()]
}

function pointAt(run: readonly Node[], offset: number, edge: 'start' | 'end'): [Node, number] | undefined {
  let rest = offset
  for (const node of run) {
    const length = node.textContent?.length ?? 0
    if (rest < length || (rest === length && edge === 'end')) return [node, rest]
    rest -= length
  }
  return undefined
}

function rangesIn(root: Element, words: readonly string[]): StaticRange[] {
  return runsIn(root).flatMap((run) => {
    const text = run.map((node) => node.textContent).join('')
    return [...new Set(words)]
      .flatMap((word) => findRanges(text, word, MARKS_PER_TEXT))
      .flatMap(([from, to]) => {
        const [startContainer, startOffset = 0] = pointAt(run, from, 'start') ?? []
        const [endContainer, endOffset = 0] = pointAt(run, to, 'end') ?? []
        return startContainer && endContainer
          ? [new StaticRange({ startContainer, startOffset, endContainer, endOffset })]
          : []
      })
  })
}

function foundRanges(root: Element, words: readonly string[]): StaticRange[] {
  return [...root.querySelectorAll('.found')].flatMap((found) => rangesIn(found, words))
}

/** Highlights the words without changing the DOM, which React owns. Returns the clean-up. */
export function keepMarked(root: Element, words: readonly string[]): () => void {
  if (words.length === 0) return () => undefined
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
    const found = scroller.querySelector('.found')
    found?.scrollIntoView({ block: found.clientHeight > scroller.clientHeight ? 'start' : 'center' })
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
