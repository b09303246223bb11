// OpenCode takes its server's password only from the environment, and hands all of that to the commands that it runs.
import { mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Environment } from '#shared/session-options'
import { shellWord } from '#shared/text'
import { writeAtomically } from '../../platform/atomic-write'
import { findProgram } from '../../platform/processes/find-program'

/** OpenCode runs commands in the system's usual shell in place of these. */
const PASSED_OVER = ['fish', 'nu']
const USUAL = process.platform === 'darwin' ? '/bin/zsh' : 'bash'

/**
 * Writes a script into `folder` that starts the shell which OpenCode would choose, without the password. Windows
 * cannot start a script as a shell, and gets none.
 */
export async function shellWithoutPassword(
  configured: string | undefined,
  env: Environment,
  folder: string,
): Promise<string | undefined> {
  if (process.platform === 'win32') return undefined
  const wanted = configured ?? env.SHELL
  const chosen =
    wanted && !PASSED_OVER.includes(basename(wanted)) ? await findProgram(wanted, env) : undefined
  const shell = chosen ?? (await findProgram(USUAL, env)) ?? '/bin/sh'
  // OpenCode goes by the file's name for the shell's syntax.
  const script = join(folder, basename(shell))
  const lines = [
    '#!/bin/sh',
    'unset OPENCODE_SERVER_USERNAME OPENCODE_SERVER_PASSWORD',
    `exec ${shellWord(shell)} "$@"`,
  ]
  await mkdir(folder, { recursive: true })
  writeAtomically(script, `${lines.join('\n')}\n`, 0o700)
  return script
}
