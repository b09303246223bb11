import type { KeyboardEvent as ReactKeyboardEvent } from 'react'
import { flushSync } from 'react-dom'
import { chordOf, isInTextField, isPopupOpen, MODIFIER, TEXT_FIELD } from '../ui/keys'
import { language } from '../ui/language'
import { showTree, useNavigation } from './navigation'

export const COMPOSER_ID = 'composer'
export const TREE_ID = 'tree'

/** Keys closer together than this are one burst of typing. */
const BURST_MS = 700

let strayKeyAt = -Infinity
let escapeAt = -Infinity
let isRepeatedEscape = false
let usesInputMethod = [language, ...navigator.languages].some((tag) => /^(ko|ja|zh)\b/.test(tag))

/** Focuses before the next key press, and again in the next frame in case the pane has yet to render. */
function focusSoon(id: string): void {
  const focus = (): void => focusAtEnd(document.getElementById(id))
  queueMicrotask(focus)
  requestAnimationFrame(focus)
}

function focusAtEnd(element: HTMLElement | null): void {
  if (!element || element === document.activeElement) return
  element.focus()
  if (element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement)
    element.setSelectionRange(element.value.length, element.value.length)
}

export function focusComposer(): void {
  focusSoon(COMPOSER_ID)
}

/** An input method works only in a field, so its first key would arrive as a Latin letter if it had to move the focus. */
export function focusComposerForInputMethod(): void {
  if (usesInputMethod) focusComposer()
}

/** Sends what is typed or pasted outside any field to the message box. Returns the way to stop. */
export function routeTyping(): () => void {
  const listening = new AbortController()
  const options = { capture: true, signal: listening.signal }
  document.addEventListener('keydown', routeKey, options)
  document.addEventListener('compositionend', noteInputMethod, options)
  return () => listening.abort()
}

/** Only CJK text counts: accents typed with a dead key also fire composition events. */
function noteInputMethod({ data }: CompositionEvent): void {
  usesInputMethod ||= /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u.test(data)
}

function routeKey(event: KeyboardEvent): void {
  const { key, timeStamp, target } = event
  if (key === 'Escape') {
    isRepeatedEscape = timeStamp - escapeAt < BURST_MS
    escapeAt = timeStamp
  }
  if (!(target instanceof Element) || isInTextField(event)) return

  const isInMenu = target.closest('.menu') !== null
  const isInSentence = timeStamp - strayKeyAt <= BURST_MS
  if (key === ' ' || key === 'Enter') {
    // In a menu, letters are type-ahead. A space means that the user is typing a sentence.
    if (!isInSentence && !(isInMenu && key === ' ')) return
    // The user is typing with no field to type in, so this key must not press the focused button.
    event.preventDefault()
    event.stopPropagation()
    strayKeyAt = timeStamp
  } else if (isTyped(event)) {
    if (isInMenu && !isInSentence) return
    const field = isPopupOpen() ? null : fieldFor(target)
    if (!field) {
      if (key !== '/') strayKeyAt = timeStamp
      return
    }
    // A narrow window may be showing the tree in its place.
    flushSync(() => useNavigation.setState({ pane: 'agent' }))
    // The browser inserts the character in the newly focused field.
    focusAtEnd(field)
    event.stopPropagation()
  } else if (key !== 'Shift') {
    strayKeyAt = -Infinity
  }
}

function isTyped(event: KeyboardEvent): boolean {
  const hasModifier = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState('AltGraph')
  return hasModifier ? chordOf(event) === `${MODIFIER.chord}+v` : /^([^?]|Dead|Process)$/u.test(event.key)
}

/**
 * Where stray typing goes: the field of the focused question, card or team feed, else of the inbox's card,
 * else the composer. Never the field that edits a permission rule.
 */
function fieldFor(focused: Element): HTMLElement | null {
  const places = [
    focused.closest('.card fieldset'),
    focused.closest('.card, .team-messages'),
    document.querySelector('.inbox .card'),
  ]
  const [field] = places.flatMap(
    (place) => place?.querySelector<HTMLElement>(`:is(${TEXT_FIELD}):not(.always *)`) ?? [],
  )
  return field ?? document.getElementById(COMPOSER_ID)
}

/**
 * Escape interrupts the turn, if `interrupt` is given, and otherwise goes back to the tree, as ← does in an
 * empty composer. An Escape that closes the drawer, or follows one that closed something, does neither.
 */
export function leaveOnKey(event: ReactKeyboardEvent<HTMLTextAreaElement>, interrupt?: () => void): void {
  if (event.repeat || event.nativeEvent.isComposing) return
  const chord = chordOf(event)
  const isEscape = chord === 'escape' && !document.querySelector('.drawer')
  if (isEscape && interrupt) {
    if (!isRepeatedEscape) interrupt()
  } else if (isEscape || (chord === 'arrowleft' && !event.currentTarget.value)) {
    showTree()
    focusSoon(TREE_ID)
  }
}
