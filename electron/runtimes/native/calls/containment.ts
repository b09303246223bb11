import { resolve } from 'node:path'
import type { Placement } from '#shared/sandbox'
import type { Call } from '#shared/tool-calls'
import type { ToolCall } from '#shared/transcript'
import type { Profile } from '../../../config/profile'
import type { DecideOptions } from '../../../permissions/decide'
import type { Policy } from '../../../permissions/policy'
import { isExcluded } from '../../../permissions/sandbox/rules'
import { runProcess, type RunOptions, type RunResult } from '../../../platform/processes/run-process'
import { bashArguments } from '../../../platform/processes/shell'
import type { PermissionState } from '../../native-host'
import type { AgentRun } from '../agent-run'
import type { Blockage } from '../sandbox'
import type { CommandSandbox } from '../tools/tool'
import { pathOf, withPath } from './paths'
import { policyOf } from './policy'

/** Where a call's command runs. Undefined for another call, or where there is no choice to make. */
export function placementOf(
  call: Call,
  { sandbox }: Profile,
  policy: Policy,
  chosen?: Placement,
): Placement | undefined {
  if (call.name !== 'Bash') return undefined
  if (chosen === 'inside') return chosen
  const isLetOut = chosen === 'outside' && sandbox.allowOutside
  if (!sandbox.enabled) return chosen && (isLetOut ? 'outside' : 'inside')
  return isLetOut || isExcluded(String(call.input.command), sandbox, policy) ? 'outside' : 'inside'
}

/** What the gate needs to know of the sandbox for a command. */
export function gateOptionsFor(
  placement: Placement | undefined,
  { sandbox }: Profile,
): Pick<DecideOptions, 'sandbox'> {
  return placement === 'inside' ? { sandbox: { sparesPrompt: sandbox.enabled && sandbox.autoAllow } } : {}
}

/** An edit needs no prompt where a command that needs none could make it too. */
export async function editOptionsFor(
  { session }: AgentRun,
  { name, input }: Call,
  policy: Policy,
): Promise<Pick<DecideOptions, 'sandbox'>> {
  const { profile } = session
  if (!['Edit', 'Write'].includes(name) || !profile.sandbox.enabled || !profile.sandbox.autoAllow) return {}
  const path = resolve(policy.cwd, String(input.file_path))
  return (await (await session.sandbox()).canWrite(path, policy, profile))
    ? { sandbox: { sparesPrompt: true } }
    : {}
}

/** The file tools mean the same `/tmp` as the commands do. */
export async function inSandboxTmp(
  agent: AgentRun,
  call: ToolCall,
  state: PermissionState,
): Promise<ToolCall> {
  const { session } = agent
  const written = pathOf(call)
  if (!session.profile.sandbox.enabled || !written || !/^\/tmp(?:\/|$)/.test(written)) return call
  const sandbox = await session.sandbox()
  const path = await sandbox.hostPathOf(resolve(written), policyOf(agent, state), session.profile)
  return path === resolve(written) ? call : withPath(call, () => path)
}

/** A call's command in the sandbox. */
export interface Containment {
  sandbox: CommandSandbox
  /** The call is over, and this is what was blocked so far. What is blocked later is a denial by itself. */
  settle: () => Blockage | undefined
}

export async function containmentOf(
  { id, session }: AgentRun,
  call: ToolCall,
  policy: Policy,
): Promise<Containment> {
  let blocked: Blockage | undefined
  let isSettled = false
  const sandbox = (await session.sandbox()).for({
    agentId: id,
    command: String(call.input.command),
    policy,
    profile: session.profile,
    async onBlocked(blockage) {
      if (isSettled) await session.host.blocked(id, call.id, { ...blockage, input: call.input })
      else blocked = blockage
    },
  })
  return {
    sandbox,
    settle() {
      isSettled = true
      sandbox.leave()
      return blocked
    },
  }
}

/** Runs a command that is no call's. A note on what the sandbox blocked follows its output. */
export async function runCommand(
  command: string,
  sandbox: CommandSandbox | undefined,
  options: RunOptions,
): Promise<RunResult> {
  const plain = { program: 'bash', args: bashArguments(command), cwd: options.cwd, env: options.env }
  if (!sandbox) return runProcess(plain.program, plain.args, options)
  // The shell's last output is still on its way when it exits, and the sandbox would end with it.
  const args = ['-c', 'set -o pipefail; "$BASH" "$@" | command -p cat', 'bash', ...plain.args]
  const { program, ended, ...launch } = await sandbox.contain({ ...plain, args })
  const result = await runProcess(program, launch.args, { ...options, env: launch.env }).catch(
    async (error: unknown) => {
      await ended({ exitCode: null, output: '' })
      throw error
    },
  )
  const stdout = result.stderr + result.stdout
  const note = await ended({ exitCode: result.exitCode, output: stdout })
  return { ...result, stdout: stdout + (note ?? '') }
}
