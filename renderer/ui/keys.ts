import type { KeyboardEvent as ReactKeyboardEvent } from 'react'

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey'>

const IS_MAC = navigator.userAgent.includes('Macintosh')

/** The system's key for commands, as in a chord and as on the keyboard. */
export const MODIFIER = IS_MAC ? { chord: 'meta', label: '⌘' } : { chord: 'ctrl', label: 'Ctrl' }

/** A key press as `n`, `escape` or `ctrl+b`. A letter of another script counts as its key's Latin one. */
export function chordOf({ key, code, ctrlKey, metaKey, altKey }: KeyPress): string {
  const isOtherScript = /^\P{ASCII}$/u.test(key) && code.startsWith('Key')
  const name = (isOtherScript ? code.slice('Key'.length) : key).toLowerCase()
  return [ctrlKey && 'ctrl', metaKey && 'meta', altKey && 'alt', name].filter(Boolean).join('+')
}

/** Enter, unless it asks for a new line or confirms a syllable in an input method. */
export function isSendKey(event: ReactKeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing
}

/** For an open menu, whose keys are not those of the list or the form that it belongs to. */
export function keepKeys(event: ReactKeyboardEvent): void {
  event.stopPropagation()
}

/** A dialog, a menu or a select's list has the keyboard. */
export function isPopupOpen(): boolean {
  return document.querySelector('.dialog, .menu[data-open]') !== null
}
