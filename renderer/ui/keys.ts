import type { KeyboardEvent as ReactKeyboardEvent } from 'react'

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey'>

/** What a command may be bound to. No letter or digit will do by itself, since it may be part of a sentence. */
export type Shortcut = `${'alt' | 'ctrl' | 'meta'}+${string}` | '?' | '/' | 'escape' | 'backspace'

export const IS_MAC = navigator.userAgent.includes('Macintosh')

/** The system's key for commands, as in a chord and as on the keyboard. */
export const MODIFIER = IS_MAC
  ? ({ chord: 'meta', label: '⌘' } as const)
  : ({ chord: 'ctrl', label: 'Ctrl' } as const)

/** A key press as `n`, `escape` or `ctrl+b`. A letter of another script counts as its key's Latin one. */
export function chordOf({ key, code, ctrlKey, metaKey, altKey }: KeyPress): string {
  const place = /^(?:Key|Digit)(.)$/.exec(code)?.[1]
  // macOS turns Option and a key into a symbol or an accent, and some layouts have symbols on the digits' keys.
  const goesByPlace = /^\P{ASCII}$/u.test(key) || (altKey && !/^[a-z]$/i.test(key))
  const name = ((goesByPlace ? place : undefined) ?? key).toLowerCase()
  return [ctrlKey && 'ctrl', metaKey && 'meta', altKey && 'alt', name].filter(Boolean).join('+')
}

/** As on the keyboard: `alt+n` reads "Alt N". */
export function keyLabel(shortcut: Shortcut): string {
  const names: Record<string, string> = { alt: IS_MAC ? '⌥' : 'Alt', ctrl: 'Ctrl', meta: '⌘' }
  return shortcut
    .split('+')
    .map((key) => names[key] ?? key.toUpperCase())
    .join(' ')
}

/** Enter, unless it asks for a new line or confirms a syllable in an input method. */
export function isSendKey(event: ReactKeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing
}

/** Keeps a popup's key events from bubbling through its portal to the list or form that opened it. */
export function containKeys(event: ReactKeyboardEvent): void {
  event.stopPropagation()
}

/** A dialog, a menu or a select's list has the keyboard. */
export function isPopupOpen(): boolean {
  return document.querySelector('.dialog, .menu[data-open]') !== null
}

export const TEXT_FIELD = 'textarea, input:not([type=checkbox], [type=radio], [type=file], [aria-hidden])'

export function isInTextField({ target }: Event): boolean {
  return target instanceof Element && target.matches(TEXT_FIELD)
}

/** The elements of a list that the arrow keys move among. */
export function rowsIn(list: Element | null): HTMLElement[] {
  return [...(list?.querySelectorAll<HTMLElement>('[data-row]') ?? [])]
}

/** Moves the focus to the row before or after the focused one, and returns that row. */
export function stepThroughRows(
  event: ReactKeyboardEvent,
  keys = ['arrowup', 'arrowdown'],
): HTMLElement | undefined {
  const direction = keys.indexOf(chordOf(event))
  if (direction < 0) return undefined
  event.preventDefault()
  const rows = rowsIn(event.currentTarget)
  // The focus may be on a control beside the row, such as its menu.
  const focused = document.activeElement
  const index = rows.findIndex((row) => (row.closest('li') ?? row).contains(focused))
  const next = rows[index + (direction === 0 ? -1 : 1)]
  next?.focus({ preventScroll: true })
  next?.scrollIntoView({ block: 'nearest' })
  return next
}
