import { join } from 'node:path'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { CHECKOUT, type TestSandbox } from './sandbox'
import { call } from '../../electron/demo/script'

const LAUNCHER = join(CHECKOUT, 'bin/treeline.mjs')

export const never = new Promise(() => {})
export const touch = call('Bash', { command: 'touch mark' })
export const question = call('AskUserQuestion', {
  questions: [
    {
      question: 'Which one?',
      header: 'Store',
      options: [
        { label: 'SQLite', description: 'One file' },
        { label: 'PostgreSQL', description: 'A server' },
      ],
    },
  ],
})

/** Runs a command with --json. It throws unless standard output is exactly one JSON value. */
export async function json(sandbox: TestSandbox, ...args: string[]) {
  return JSON.parse((await sandbox.cli(['--json', ...args])).stdout)
}

/** Starts `treeline` and leaves it running. */
export function startCli(sandbox: TestSandbox, args: string[], env: Record<string, string> = {}) {
  const started = start(sandbox, process.execPath, [LAUNCHER, ...args], env)
  started.child.stdin.end()
  return started
}

/** Starts `treeline` on a pseudo-terminal, whose keyboard is `type`. */
export function startOnTerminal(sandbox: TestSandbox, args: string[]) {
  const env = { TERM: 'xterm-256color' }
  // The script of macOS takes no input from a pipe.
  if (process.platform === 'darwin') {
    const code = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))'
    return start(sandbox, 'python3', ['-c', code, process.execPath, LAUNCHER, ...args], env)
  }
  const words = [process.execPath, LAUNCHER, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`)
  const options = ['--quiet', '--return', '--command', `exec ${words.join(' ')}`, '/dev/null']
  return start(sandbox, 'script', options, env)
}

function start(sandbox: TestSandbox, program: string, args: string[], env: Record<string, string>) {
  const child = execa(program, args, {
    cwd: sandbox.project,
    env: { ...sandbox.env, ...env },
    extendEnv: false,
    reject: false,
  })
  onTestFinished(async () => {
    child.kill()
    await child
  })
  let output = ''
  child.stdout.on('data', (chunk) => (output += Buffer.from(chunk).toString()))
  return { child, output: () => output, type: (keys: string) => child.stdin.write(keys) }
}
