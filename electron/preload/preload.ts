import { contextBridge, ipcRenderer } from 'electron'
import type { DesktopCommand, MenuCommand, ShellBridge } from '#shared/shell-bridge'
import { DESKTOP_CHANNEL, MENU_CHANNEL, type ShellRequests } from './channels'

function request<Name extends keyof ShellRequests>(name: Name): ShellRequests[Name] {
  return ((...args: unknown[]) => ipcRenderer.invoke(name, ...args)) as ShellRequests[Name]
}

interface Commands {
  [DESKTOP_CHANNEL]: DesktopCommand
  [MENU_CHANNEL]: MenuCommand
}

function subscription<Channel extends keyof Commands>(
  channel: Channel,
): (listener: (command: Commands[Channel]) => void) => () => void {
  return (listener) => {
    // The event would hand the page all of ipcRenderer, so only the command goes on.
    const forward = (_event: unknown, command: Commands[Channel]): void => listener(command)
    ipcRenderer.on(channel, forward)
    return () => {
      ipcRenderer.off(channel, forward)
    }
  }
}

const bridge: ShellBridge = {
  pickFolder: request('pickFolder'),
  startSupervisor: request('startSupervisor'),
  enterDemo: request('enterDemo'),
  leaveDemo: request('leaveDemo'),
  setLanguage: request('setLanguage'),
  showStatus: request('showStatus'),
  notify: request('notify'),
  finishQuit: request('finishQuit'),
  onDesktopCommand: subscription(DESKTOP_CHANNEL),
  onMenuCommand: subscription(MENU_CHANNEL),
}

contextBridge.exposeInMainWorld('treelineShell', bridge)
