import type { ShellBridge } from '#shared/shell-bridge'

/** What the page asks of the main process. Each has an IPC channel of its own name. */
export type ShellRequests = Omit<ShellBridge, 'onMenuCommand' | 'onDesktopCommand'>

export const MENU_CHANNEL = 'menu-command'
export const DESKTOP_CHANNEL = 'desktop-command'
