/// <reference types="electron-vite/node" />
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { app } from 'electron'
import icon from '../../packaging/icon.png?asset'

export const DESKTOP_ID = 'app.treeline.Treeline'

/**
 * A Linux dock finds an app's icon and badge through its .desktop file, and neither npm nor a .tar.gz installs
 * one. The file is rewritten only when Treeline has moved, so that the user's edits last.
 */
export async function installDesktopEntry(): Promise<void> {
  const { XDG_DATA_HOME, TREELINE_NODE } = process.env
  const shared = XDG_DATA_HOME?.startsWith('/') ? XDG_DATA_HOME : join(homedir(), '.local/share')
  const entryFile = join(shared, 'applications', `${DESKTOP_ID}.desktop`)
  const iconFile = join(shared, 'icons', `${DESKTOP_ID}.png`)
  const launcher = join(app.getAppPath(), 'bin/treeline.mjs')
  const isInstaller = app.getAppPath().endsWith('.asar')
  const command = isInstaller ? [process.execPath] : [TREELINE_NODE ?? 'node', launcher]
  const exec = escaped(command.map(quoted).join(' '))

  const origin = `X-Treeline-Origin=${exec}\n`
  if ((await readFile(entryFile, 'utf8').catch(() => '')).includes(origin)) return
  const lines = [
    '[Desktop Entry]',
    'Type=Application',
    'Name=Treeline',
    'Categories=Development;',
    `Icon=${escaped(iconFile)}`,
    `Exec=${exec}`,
    // With this, menus drop the entry once Treeline is uninstalled.
    `TryExec=${escaped(isInstaller ? process.execPath : launcher)}`,
    origin,
  ]
  for (const file of [iconFile, entryFile]) await mkdir(dirname(file), { recursive: true })
  await writeFile(iconFile, await readFile(icon))
  await writeFile(entryFile, lines.join('\n'))
}

function quoted(argument: string): string {
  return `"${argument.replace(/["`$\\]/g, '\\$&').replaceAll('%', '%%')}"`
}

function escaped(value: string): string {
  return value.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')
}
