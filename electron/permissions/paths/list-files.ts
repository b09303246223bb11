import { rgPath } from '@vscode/ripgrep'
import { execa } from 'execa'
import { spelling } from './spelling'

const LIMITS = { timeout: 5_000, maxBuffer: 32_000_000 }

/** The files that `rg --files` finds below a folder. Undefined if they are too many to list quickly. */
export async function listFiles(
  folder: string,
  flags: readonly string[],
  home: string,
): Promise<string[] | undefined> {
  const native = spelling.toNative(folder)
  if (native === undefined) return undefined
  const args = ['--files', '--null', '--no-config', '--no-messages', ...flags, '--', native]
  const result = await execa(rgPath, args, {
    ...LIMITS,
    cwd: native,
    env: { HOME: spelling.toNative(home) },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  })
  // Status 2 with nothing on stderr is a folder that cannot be read, which the command cannot read either.
  const isComplete = result.exitCode !== undefined && !result.isMaxBuffer && result.stderr === ''
  return isComplete ? result.stdout.split('\0').filter(Boolean).map(spelling.fromNative) : undefined
}
