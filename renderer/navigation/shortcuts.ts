import { useEffect, useEffectEvent } from 'react'
import type { MenuCommand } from '#shared/shell-bridge'
import { shell } from '../connection/shell'
import { chordOf } from '../ui/keys'

/** A key for the whole window, such as `n` or `ctrl+b`. Typing and open dialogs keep their keys. */
export function useShortcut(chord: string, act: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.repeat || event.isComposing || chordOf(event) !== chord) return
    const isTyping = event.target instanceof Element && event.target.matches('input, textarea, select')
    if ((isTyping && !event.ctrlKey && !event.metaKey) || document.querySelector('dialog[open]')) return
    event.preventDefault()
    act()
  })
  useEffect(() => {
    document.addEventListener('keydown', onKeyDown)
    return () => {
      document.removeEventListener('keydown', onKeyDown)
    }
  }, [])
}

export function useMenuCommand(command: MenuCommand, act: () => void): void {
  const onCommand = useEffectEvent((chosen: MenuCommand) => {
    if (chosen === command) act()
  })
  useEffect(() => shell?.onMenuCommand(onCommand), [])
}
