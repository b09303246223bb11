import type { AgentId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { notice } from '#shared/transcript'
import type { TimedCommand } from '../config/profile'
import { addProblem, setUpOnce, tellProblems } from '../git/setup'
import type { RunOptions, RunResult } from '../platform/processes/run-process'
import type { SessionHost } from './host'
import type { AgentContext } from './runtime'

const SHOWN_OUTPUT_CHARS = 2000

export interface Setup {
  command: TimedCommand | undefined
  env: Environment
  run: (command: string, options: RunOptions) => Promise<RunResult>
}

/**
 * Runs the project's set-up command if the agent's worktree is new. The agent goes on even if that fails,
 * and is told of every problem with making the worktree.
 */
export async function setUpWorktree(
  id: AgentId,
  { path, mainCheckout }: NonNullable<AgentContext['worktree']>,
  { command: timed, env, run }: Setup,
  host: SessionHost,
  signal: AbortSignal,
): Promise<void> {
  const setUp = async ({ command, timeoutSeconds }: TimedCommand): Promise<void> => {
    await host.note(id, notice('info', coded('notice.settingUp', { command })))
    const { outcome, exitCode, stdout } = await run(command, {
      cwd: path,
      env: { ...env, TREELINE_MAIN_CHECKOUT: mainCheckout },
      timeoutMs: timeoutSeconds * 1000,
      signal,
    })
    signal.throwIfAborted()
    const output = stdout.slice(-SHOWN_OUTPUT_CHARS).toWellFormed().trimEnd()
    if (outcome === 'timed-out')
      await addProblem(path, coded('setup.timedOut', { seconds: timeoutSeconds, command, output }))
    else if (exitCode !== 0)
      await addProblem(path, coded('setup.failed', { exitCode: String(exitCode), command, output }))
    else await host.note(id, notice('info', coded('notice.setUp')))
  }
  await setUpOnce(path, signal, timed && (() => setUp(timed)))
  await tellProblems(path, id, async (problems) => {
    await host.note(id, notice('error', problems))
    await host.tell(id, coded('told.worktreeIncomplete', { problems }))
  })
}
