import { coded } from '#shared/language/coded'
import type { RunOptions, RunResult } from '../../platform/processes/run-process'
import { basePolicy, rulesFrom } from '../base-policy'
import type { SessionHost } from '../host'
import type { ContainedRequest, SessionContext } from '../runtime'
import { runCommand } from './calls/containment'
import { LiveSession } from './live-session'
import { SharedReads } from './shared-reads'

/** Runs a command of Treeline's own, such as a merge's check, in a sandbox like the session's. It works for any runtime. */
export async function runContained(
  context: SessionContext,
  host: SessionHost,
  { agentId, command, checkout, grants, env, timeoutMs }: ContainedRequest,
  control: Pick<RunOptions, 'signal' | 'onOutput'>,
): Promise<RunResult> {
  const session = await LiveSession.withoutServers(context, host, new SharedReads())
  const { profile } = session
  const base = basePolicy(context, profile)
  const rules = [...base.rules, ...rulesFrom(grants, 'allow', coded('source.session'), profile.projectRoot)]
  const policy = { ...base, rules, cwd: checkout.path, worktree: checkout }
  const sandbox = await session.sandbox()
  try {
    const options = { ...control, cwd: checkout.path, env, timeoutMs }
    return await runCommand(command, sandbox.for({ agentId, command, policy, profile }), options)
  } finally {
    await sandbox.close()
  }
}
