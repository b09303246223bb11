import { execFile, type ChildProcess } from 'node:child_process'
import { existsSync } from 'node:fs'
import { win32 } from 'node:path'
import { execa } from 'execa'
import type { Environment } from '#shared/session-options'
import { gitBash } from './git-bash'

// How programs are started and ended on Windows, which has neither process groups nor signals.

interface Launch {
  cwd: string
  env: Environment
  stdin: 'pipe' | 'ignore'
}

/** Starts a program with no console window. execa also finds and quotes for batch files, such as `npx`. */
export function spawnHidden(program: string, args: readonly string[], launch: Launch): ChildProcess {
  const command = program === 'bash' ? bashCommand(args, launch.env) : { program, args, env: launch.env }
  const options = { ...launch, env: command.env, extendEnv: false, buffer: false, reject: false }
  const child = execa(command.program, command.args, options).nodeChildProcess
  if (child.pid === undefined) throw new Error(`The program ${program} could not be started.`)
  return child
}

/** Ends a program and its descendants. Once it has exited, nothing leads to them, and its id may be another's. */
export async function endTree(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return
  const taskkill = win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe')
  await new Promise((resolve) => {
    execFile(taskkill, ['/T', '/F', '/PID', String(child.pid)], { windowsHide: true }, resolve)
  })
  child.kill()
}

/**
 * Git's bash splits a command line by rules of its own, which drop backslashes and expand globs. The command
 * must be the very one that the gate judged, so the arguments travel in variables.
 */
function bashCommand(
  args: readonly string[],
  env: Environment,
): { program: string; args: string[]; env: Environment } {
  const variables = Object.fromEntries(args.map((arg, index) => [`TREELINE_ARGUMENT_${index}`, arg]))
  const names = Object.keys(variables)
  const script = `set -- ${names.map((name) => `"$${name}"`).join(' ')}; unset ${names.join(' ')}; exec "$BASH" "$@"`
  return { program: gitBash(env, existsSync), args: ['-c', script], env: { ...env, ...variables } }
}
