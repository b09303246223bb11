// OpenCode takes its server's password only from the environment, and hands all of that to the programs that it starts.
// A plugin could remove it for them all, but with any plugin OpenCode waits for the npm registry before it starts.
import { mkdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { z } from 'zod'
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

const NO_PASSWORD = { OPENCODE_SERVER_USERNAME: '', OPENCODE_SERVER_PASSWORD: '' }
/** The sections of its settings that name programs, and the key for a program's variables in each. */
const HELPERS = { mcp: 'environment', formatter: 'environment', lsp: 'env' }
const fields = z.record(z.string(), z.unknown()).catch({})

/**
 * Sections that blank the password for each MCP server, formatter and language server in OpenCode's `settings`. They
 * take the place of those in `given`, and are merged over its files, so they repeat only what an entry must have.
 */
export function helpersWithoutPassword(settings: unknown, given: Record<string, unknown>): object {
  const sections = Object.entries(HELPERS).flatMap(([section, key]) => {
    const own = fields.parse(given[section])
    const entries = Object.entries(fields.parse(fields.parse(settings)[section])).flatMap(([name, entry]) => {
      const { type, command, extensions } = fields.parse(entry)
      if (command === undefined && section !== 'formatter') return []
      const written = fields.parse(own[name])
      const variables = { ...fields.parse(written[key]), ...NO_PASSWORD }
      return [[name, { type, command, extensions, ...written, [key]: variables }] as const]
    })
    return entries.length > 0 ? [[section, { ...own, ...Object.fromEntries(entries) }] as const] : []
  })
  return Object.fromEntries(sections)
}
