import type { KeyboardEvent as ReactKeyboardEvent } from 'react'

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey'>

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
