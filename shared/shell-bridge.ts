import type { AgentId } from './ids'
import type { Coded } from './language/coded'
import type { Language } from './language/translator'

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

/** Where a click on a notification, or in the tray's menu, leads. */
export type Destination = { view: 'agents' | 'inbox' } | { agentId: AgentId }

export interface Notice {
  title: string
  body: string
  destination: Destination
}

/** What the tray and the badge show. The page is the shell's only source for it. */
export interface DesktopStatus {
  /** Open items. */
  waiting: number
  /** The oldest few of them. */
  oldest: { label: string; destination: Destination }[]
  /** Treeline's own sessions that have yet to end. */
  running: number
  paused: boolean
  demo: boolean
}

/** What the shell asks of the page, which holds the connection to the supervisor. */
export type DesktopCommand =
  | { type: 'go'; destination: Destination }
  | { type: 'pause'; paused: boolean }
  /** Answered with `finishQuit`. */
  | { type: 'stop-all' }

/** What the Electron shell adds to the page, as `window.treelineShell`. A browser tab has none. */
export interface ShellBridge {
  /** The native folder picker. Null if it was cancelled. */
  pickFolder: (startAt?: string) => Promise<string | null>
  /** Starts the supervisor if none runs, and loads its page again if its address changed. Gives any failure. */
  startSupervisor: () => Promise<Coded | null>
  /** Shows the demo at the address that `demo.start` gave. */
  enterDemo: (url: string) => Promise<void>
  /** Goes back to the user's own sessions, as `startSupervisor` does. */
  leaveDemo: () => Promise<Coded | null>
  /** The page's language, for the menus and dialogs. */
  setLanguage: (language: Language) => Promise<void>
  showStatus: (status: DesktopStatus) => Promise<void>
  /** Takes the place of the last notification. Null only withdraws that. */
  notify: (notice: Notice | null) => Promise<void>
  /** Quits now that the sessions are stopped, or says why they are not. */
  finishQuit: (failure: string | null) => Promise<void>
  /** Each returns the function that stops listening. */
  onDesktopCommand: (listener: (command: DesktopCommand) => void) => () => void
  onMenuCommand: (listener: (command: MenuCommand) => void) => () => void
}
