import { useEffect, useEffectEvent } from 'react'
import type { MenuCommand } from '#shared/shell-bridge'
import { shell } from '../connection/shell'
import { chordOf, isPopupOpen } from '../ui/keys'

/**
 * A key for the whole window, such as `n` or `ctrl+b`. Typing and open dialogs keep their keys.
 * One that `isFirst` takes the key from any other that wants it.
 */
export function useShortcut(chord: string | undefined, act: () => void, { isFirst = false } = {}): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.repeat || event.isComposing || chordOf(event) !== chord) return
    const isTyping = event.target instanceof Element && event.target.matches('input, textarea')
    if ((isTyping && !event.ctrlKey && !event.metaKey) || isPopupOpen()) return
    event.preventDefault()
    act()
  })
  useEffect(() => {
    // A key press passes the body on its way up to the document.
    const target: GlobalEventHandlers = isFirst ? document.body : document
    target.addEventListener('keydown', onKeyDown)
    return () => {
      target.removeEventListener('keydown', onKeyDown)
    }
  }, [isFirst])
}

export function useMenuCommand(command: MenuCommand | undefined, act: () => void): void {
  const onCommand = useEffectEvent((chosen: MenuCommand) => {
    if (chosen === command) act()
  })
  useEffect(() => shell?.onMenuCommand(onCommand), [])
}
