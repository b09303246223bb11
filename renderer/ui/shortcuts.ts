import { useEffect, useEffectEvent } from 'react'
import type { MenuCommand } from '#shared/shell-bridge'
import { chordOf, IS_MAC, isInTextField, isPopupOpen, type Shortcut } from './keys'
import { shell } from './shell'

/** A key for the whole window, such as `alt+n` or `ctrl+b`. Text fields and open dialogs keep their keys. */
export function useShortcut(shortcut: Shortcut | undefined, act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.repeat || event.isComposing || chordOf(event) !== shortcut) return
    // On macOS, Option types letters such as å and ß.
    const isCommand = event.ctrlKey || event.metaKey || (event.altKey && !IS_MAC)
    if ((isInTextField(event) && !isCommand) || isPopupOpen()) return
    event.preventDefault()
    if (event.altKey) document.addEventListener('keyup', keepFromMenuBar, { once: true })
    act()
  })
  useEffect(() => {
    document.addEventListener('keydown', onKeyDown)
    return () => document.removeEventListener('keydown', onKeyDown)
  }, [])
}

/** Electron's menu bar sees only Alt, since the letter was handled here, and would take the focus. */
function keepFromMenuBar(event: KeyboardEvent): void {
  if (event.key === 'Alt') event.preventDefault()
}

export function useMenuCommand(command: MenuCommand | undefined, act: () => void): void {
  const onCommand = useEffectEvent((chosen: MenuCommand) => {
    if (chosen === command) act()
  })
  useEffect(() => shell?.onMenuCommand(onCommand), [])
}
