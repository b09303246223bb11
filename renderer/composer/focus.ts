import type { KeyboardEvent } from 'react'
import { showTree } from '../navigation/store'
import { chordOf } from '../ui/keys'

export const COMPOSER_ID = 'composer'
export const TREE_ID = 'tree'

/** In a narrow window, the other pane is hidden until the next frame. */
function focusSoon(id: string): void {
  requestAnimationFrame(() => document.getElementById(id)?.focus())
}

export function focusComposer(): void {
  focusSoon(COMPOSER_ID)
}

/** Goes back to the tree on ← in an empty composer, and on an Escape that has no turn to interrupt. */
export function leaveOnKey(event: KeyboardEvent<HTMLTextAreaElement>, canInterrupt = false): void {
  const chord = chordOf(event)
  const leaves = chord === 'escape' ? !canInterrupt : chord === 'arrowleft' && !event.currentTarget.value
  if (!leaves || event.repeat || event.nativeEvent.isComposing) return
  showTree()
  focusSoon(TREE_ID)
}
