import { contextBridge, ipcRenderer } from 'electron'
import type { MenuCommand, ShellBridge } from '#shared/shell-bridge'
import { MENU_CHANNEL, type ShellRequests } from './channels'

function request<Name extends keyof ShellRequests>(name: Name): ShellRequests[Name] {
  return ((...args: unknown[]) => ipcRenderer.invoke(name, ...args)) as ShellRequests[Name]
}

const bridge: ShellBridge = {
  pickFolder: request('pickFolder'),
  startSupervisor: request('startSupervisor'),
  enterDemo: request('enterDemo'),
  leaveDemo: request('leaveDemo'),
  onMenuCommand(listener) {
    // The event would hand the page all of ipcRenderer, so only the command goes on.
    const forward = (_event: unknown, command: MenuCommand): void => {
      listener(command)
    }
    ipcRenderer.on(MENU_CHANNEL, forward)
    return () => {
      ipcRenderer.off(MENU_CHANNEL, forward)
    }
  },
}

contextBridge.exposeInMainWorld('treelineShell', bridge)
