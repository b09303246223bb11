// The user's hooks and MCP servers in a sandboxed session. Outside the sandbox, one that runs the project's code would
// run whatever a command inside had written.
import { stat } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import type { AgentId } from '#shared/ids'
import type { Placement } from '#shared/sandbox'
import type { Profile } from '../../config/profile'
import { isExcluded } from '../../permissions/sandbox/rules'
import { isWithin } from '../../platform/paths'
import { basePolicy } from '../base-policy'
import type { AgentContext, SessionContext } from '../runtime'
import type { CommandRequest, SessionSandbox } from './sandbox'
import type { CommandSandbox, Launch } from './tools/tool'

/** Commands that find what to run in the folder where they start. */
const PROJECT_RUNNER =
  /^(?:make|just|(?:npm|pnpm|yarn|bun|deno|uv|poetry|cargo|go|dotnet)(?= ).* (?:run|start|task)|python[\d.]* -m)(?: |$)/
const SCRIPT = /\.(?:sh|[cm]?[jt]sx?|py|rb|pl|php|jar|dll)$/

/** Undefined where the session has no sandbox, or `excludedCommands` lets the command out of it. */
export async function sandboxFor(
  session: { context: SessionContext; profile: Profile; sandbox: () => Promise<SessionSandbox> },
  { id: agentId, cwd, worktree }: { id: AgentId; cwd: string } & Partial<Pick<AgentContext, 'worktree'>>,
  { command, onBlocked }: Pick<CommandRequest, 'command' | 'onBlocked'>,
  place?: Placement,
): Promise<CommandSandbox | undefined> {
  const { context, profile } = session
  if (place ? place === 'outside' : !profile.sandbox.enabled) return undefined
  const base = basePolicy(context, profile)
  // Hooks are given the paths of these transcripts.
  const readableFolders = [...base.readableFolders, join(context.filesFolder, 'projects')]
  const policy = { ...base, cwd, worktree, readableFolders }
  const isLetOut =
    profile.sandbox.excludedCommands.includes(command) || isExcluded(command, profile.sandbox, policy)
  if (isLetOut && !place) return undefined
  return (await session.sandbox()).for({ agentId, command, policy, profile, onBlocked })
}

/** Whether a server's code is the project's own. Others mostly need a network and credentials, and stay outside. */
export async function runsProjectCode({ program, args, cwd }: Launch, project: string): Promise<boolean> {
  const words = [program, ...args].flatMap((word) => [word, ...word.split(/[\s;&|="']+/)])
  const isProjects = (path: string): boolean => isWithin(resolve(cwd, path), project)
  if (PROJECT_RUNNER.test([basename(program), ...args].join(' ')) && isProjects('.')) return true
  for (const word of words.filter(isProjects)) {
    const stats = await stat(resolve(cwd, word)).catch(() => undefined)
    if (stats?.isFile() && (SCRIPT.test(word) || stats.mode & 0o111)) return true
  }
  return false
}
