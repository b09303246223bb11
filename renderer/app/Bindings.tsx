import { useEffect, type ReactNode } from 'react'
import { routeTyping } from '../features/conversation/composer/focus'
import { useMenuCommand, useShortcut } from '../ui/shortcuts'
import { openDialog } from '../data/navigation'
import { MODIFIER } from '../ui/keys'
import { VIEW_COMMANDS, WINDOW_COMMANDS, type Command } from './commands'

export function openPalette(): void {
  openDialog('palette')
}

/** Ties the window's commands to their keys and to the application menu. */
export function Bindings(): ReactNode {
  useEffect(routeTyping, [])
  useShortcut(`${MODIFIER.chord}+k`, openPalette)
  useMenuCommand('show-palette', openPalette)
  return [...VIEW_COMMANDS, ...WINDOW_COMMANDS].map((command) => (
    <Binding key={command.phrase} {...command} />
  ))
}

function Binding({ shortcut, menu, act }: Command): ReactNode {
  useShortcut(shortcut, act)
  useMenuCommand(menu, act)
  return null
}
