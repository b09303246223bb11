import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { execa } from 'execa'
import { isAlive } from '../../../electron/platform/processes/process-table'
import type { TestSandbox } from '../sandbox'

export interface Terminal {
  pid: number
  screen(): Promise<string>
  /** Types text, without Enter. */
  type(text: string): Promise<void>
  /** Presses keys by tmux's names for them, such as `Enter`, `Escape` and `Down`. */
  press(...keys: string[]): Promise<void>
  close(): Promise<void>
}

let opened = 0

/** Runs a program, such as `['claude', 'PROMPT']`, in a tmux server of its own. It closes with the sandbox. */
export async function openTerminal(
  sandbox: TestSandbox,
  command: string[],
  cwd = sandbox.project,
): Promise<Terminal> {
  const socket = join(sandbox.root, `tmux-${++opened}`)
  const tmux = async (...args: string[]) =>
    (
      await execa('tmux', ['-S', socket, '-f', '/dev/null', ...args], {
        cwd,
        env: sandbox.env,
        extendEnv: false,
      })
    ).stdout
  // Given one word, tmux would start a shell.
  const pid = Number(await tmux('new-session', '-d', '-x160', '-y50', '-PF#{pane_pid}', 'env', ...command))

  async function close(): Promise<void> {
    if (isAlive(pid)) process.kill(-pid, 'SIGKILL')
    while (isAlive(pid)) await delay(10)
  }
  sandbox.onClose(close)
  return {
    pid,
    screen: () => tmux('capture-pane', '-p', '-J'),
    type: async (text) => void (await tmux('send-keys', '-l', '--', text)),
    press: async (...keys) => void (await tmux('send-keys', ...keys)),
    close,
  }
}
