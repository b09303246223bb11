import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { stat } from 'node:fs/promises'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '#shared/session-options'
import { signalGroup } from '../../platform/processes/process-table'

const TIMEOUT_MS = 10_000

/** Keeps Oh My Zsh from asking about an update, or starting tmux. */
const UNATTENDED = { DISABLE_AUTO_UPDATE: 'true', ZSH_TMUX_AUTOSTART: 'false', ZSH_TMUX_AUTOSTARTED: 'true' }

/** The files in which installers add their folder to PATH. */
const PROFILES = [
  ...['.profile', '.bash_profile', '.bash_login', '.bashrc', '.zshenv', '.zprofile', '.zshrc'],
  ...['config.fish', 'conf.d', 'fish_variables'].map((name) => `.config/fish/${name}`),
]

/** Changes when a profile in `home` does. Running one can be slow or start daemons, so it is not done idly. */
export async function profileStamp(home: string): Promise<string> {
  const files = await Promise.allSettled(PROFILES.map((name) => stat(join(home, name))))
  return files.map((file) => file.status === 'fulfilled' && `${file.value.mtimeMs} ${file.value.size}`).join()
}

/** `env` after the user's shell profile has run, or unchanged if no shell answers. */
export async function readLoginShell(env: Environment): Promise<Environment> {
  if (process.platform === 'win32') return env
  const signal = AbortSignal.timeout(TIMEOUT_MS)
  // Not every shell takes these flags.
  for (const shell of new Set([env.SHELL ?? userInfo().shell ?? '/bin/sh', '/bin/zsh', '/bin/bash'])) {
    const listing = signal.aborted ? undefined : await listVariables(shell, env, signal)
    if (listing === undefined) continue
    const variables = Array.from(
      listing.matchAll(/([^=\0]+)=([^\0]*)\0/g),
      ([, name = '', value = '']) => [name, value] as const,
    )
    return Object.fromEntries(variables.filter(([name]) => !(name in UNATTENDED) || name in env))
  }
  return env
}

/** Each variable ends in a NUL, the one character that no value holds. */
function listVariables(shell: string, env: Environment, signal: AbortSignal): Promise<string | undefined> {
  // A profile may print anything, before and after.
  const mark = randomUUID()
  const child = spawn(shell, ['-ilc', `echo ${mark}; /usr/bin/env -0; echo ${mark}`], {
    env: { ...UNATTENDED, ...env },
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const { promise, resolve } = Promise.withResolvers<string | undefined>()
  const giveUp = (): void => resolve(undefined)
  const kill = (): void => {
    signalGroup(child.pid ?? 0, 'SIGKILL')
    giveUp()
  }
  let output = ''
  // A daemon that the profile started may hold the pipe open, so its end is not awaited.
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    output += text
    const [, listing, rest] = output.split(`${mark}\n`)
    if (rest !== undefined) resolve(listing === '' ? undefined : listing)
  })
  child.on('error', giveUp).on('close', giveUp)
  signal.addEventListener('abort', kill)
  return promise.finally(() => signal.removeEventListener('abort', kill))
}
