import { coded, word } from '#shared/language/coded'
import { notice } from '#shared/transcript'
import type { WorktreeSetup } from '../../config/profile'
import { addProblem, setUpOnce, tellProblems } from '../../git/setup'
import type { AgentContext } from '../runtime'
import type { LiveSession } from './live-session'
import { runProcess } from '../../platform/processes/run-process'
import { bashArguments } from '../../platform/processes/shell'

const SHOWN_OUTPUT_CHARS = 2000

/**
 * Runs the project's set-up command if the agent's worktree is new. The agent goes on even if that fails,
 * and is told of every problem with making the worktree.
 */
export async function setUpWorktree(
  { id, worktree }: AgentContext,
  session: LiveSession,
  signal: AbortSignal,
): Promise<void> {
  if (!worktree) return
  const run = async ({ command, timeoutSeconds }: WorktreeSetup): Promise<void> => {
    await session.note(id, notice('info', coded('notice.settingUp', { command })))
    const { outcome, exitCode, stdout } = await runProcess('bash', bashArguments(command), {
      cwd: worktree.path,
      env: { ...session.envOf(id), TREELINE_MAIN_CHECKOUT: worktree.mainCheckout },
      timeoutMs: timeoutSeconds * 1000,
      signal,
    })
    signal.throwIfAborted()
    const output = stdout.slice(-SHOWN_OUTPUT_CHARS).toWellFormed().trimEnd()
    if (outcome === 'timed-out')
      await addProblem(worktree.path, coded('setup.timedOut', { seconds: timeoutSeconds, command, output }))
    else if (exitCode !== 0)
      await addProblem(worktree.path, coded('setup.failed', { exitCode: String(exitCode), command, output }))
    else await session.note(id, notice('info', coded('notice.setUp')))
  }
  const setup = session.profile.worktreeSetup
  await setUpOnce(worktree.path, signal, setup && (() => run(setup)))
  await tellProblems(worktree.path, id, async (problems) => {
    await session.note(id, notice('error', word(problems)))
    await session.tell(
      id,
      `Your worktree was not made completely, so check what it lacks before you rely on it.\n\n${word(problems)}`,
    )
  })
}
