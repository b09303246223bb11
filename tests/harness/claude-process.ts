import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFiles } from '../../electron/demo/sandbox'
import { startTicksOf } from '../../electron/platform/processes/process-table'
import type { TestSandbox } from './sandbox'

/** A real process with a session file as Claude Code keeps one. It ends with the sandbox. */
export async function standInForClaude(
  sandbox: Pick<TestSandbox, 'home' | 'project' | 'onClose'>,
  first: object,
) {
  const child = spawn('sleep', ['600'])
  const exited = once(child, 'exit')
  const pid = child.pid!
  const file = `.claude/sessions/${pid}.json`
  // As long ago as the lines of `jsonl`.
  let content = { pid, cwd: sandbox.project, entrypoint: 'cli', procStart: startTicksOf(pid), startedAt: 0 }
  const say = (more: object) => {
    content = { ...content, waitingFor: undefined, statusUpdatedAt: Date.now(), ...more } as typeof content
    return writeFiles(sandbox.home, { [file]: JSON.stringify(content) })
  }
  const kill = async () => {
    child.kill('SIGKILL')
    await exited
  }
  sandbox.onClose(kill)
  await say(first)
  return { pid, file, say, kill }
}
