import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { messageOf } from '#shared/errors'
import { findElectron } from '../../bin/electron.mjs'
import { indent, warn } from './output'

/** This file runs from `out/node`. */
const APP_FOLDER = join(import.meta.dirname, '../..')
/** An installer's command runs on the app's own executable. */
const IS_PACKAGED = 'electron' in process.versions && APP_FOLDER.endsWith('app.asar.unpacked')
const KEPT_ERROR_CHARS = 1000

interface WindowOptions {
  closeOn: Promise<void>
  demo?: { url: string; profile: string }
}

/** Electron, or why there can be no window. */
export function findWindowProgram(options?: { download: boolean }): ReturnType<typeof findElectron> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  const isHeadless = process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY
  if (isHeadless) return { missing: 'There is no display' }
  return IS_PACKAGED ? { path: process.execPath } : findElectron(APP_FOLDER, options)
}

/** Shows the window until it closes. If there can be none, says why and returns false. */
export async function showWindow(options: WindowOptions): Promise<boolean> {
  try {
    const electron = findWindowProgram()
    if ('missing' in electron) throw new Error(`${electron.missing}.`)
    await runElectron(electron.path, options)
    return true
  } catch (error) {
    warn(`The window cannot open. ${messageOf(error)}\nThe same app works in a browser.`)
    return false
  }
}

/** The address is already printed, so a machine without a browser needs no more than that. */
export async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import('open')
  await open(url).catch((error: unknown) =>
    warn(`No browser opened (${messageOf(error)}). Open the address yourself.`),
  )
}

async function runElectron(executable: string, { closeOn, demo }: WindowOptions): Promise<void> {
  const args = [
    // Chromium refuses to start as root otherwise.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(demo ? [`--user-data-dir=${demo.profile}`] : []),
    ...(IS_PACKAGED ? [] : [APP_FOLDER]),
  ]
  const env = {
    ...process.env,
    // Editors built on Electron leave this set in their terminals.
    ELECTRON_RUN_AS_NODE: undefined,
    TREELINE_NODE: IS_PACKAGED ? undefined : process.execPath,
    // Any user of the machine can read a process's arguments, and the address holds the token.
    TREELINE_DEMO_URL: demo?.url,
  }
  const child = spawn(executable, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  let errors = ''
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errors = (errors + text).slice(-KEPT_ERROR_CHARS)
  })
  void closeOn.then(() => child.kill())
  await once(child, 'exit')
  child.stderr.destroy()
  const wasInterrupted = child.killed || child.signalCode === 'SIGINT'
  if (child.exitCode !== 0 && !wasInterrupted) throw new Error(`Electron failed:\n${indent(errors)}`)
}
