import type { KeyboardEvent } from 'react'
import { chordOf } from '../../ui/keys'

const STEPS: Record<string, number> = { arrowdown: 1, arrowup: -1 }

/** The buttons that open a list's sessions or search results. */
export function rowsIn(list: Element | null): HTMLElement[] {
  return [...(list?.querySelectorAll<HTMLElement>('[data-row]') ?? [])]
}

/** Moves the focus from row to row with the keys that move in the tree. */
export function stepThroughRows(event: KeyboardEvent): void {
  const step = STEPS[chordOf(event)]
  if (!step) return
  event.preventDefault()
  const rows = rowsIn(event.currentTarget)
  const index = rows.findIndex((row) => row.parentElement?.contains(document.activeElement))
  const next = rows[index + step]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: 'nearest' })
}
