export type MenuCommand =
  | 'new-session'
  | 'show-agents'
  | 'show-inbox'
  | 'show-archive'
  | 'show-usage'
  | 'show-definitions'
  | 'show-settings'
  | 'show-palette'
  | 'show-shortcuts'
  | 'send-to-background'

/** What the Electron shell adds to the page, as `window.treelineShell`. A browser tab has none. */
export interface ShellBridge {
  /** The native folder picker. Null if it was cancelled. */
  pickFolder: (startAt?: string) => Promise<string | null>
  /** Starts the supervisor if none runs, and loads its page again if its address changed. */
  startSupervisor: () => Promise<void>
  /** Shows the demo at the address that `demo.start` gave. */
  enterDemo: (url: string) => Promise<void>
  /** Goes back to the user's own sessions. */
  leaveDemo: () => Promise<void>
  /** Returns the function that stops listening. */
  onMenuCommand: (listener: (command: MenuCommand) => void) => () => void
}
