import { dirname } from 'node:path'
import type { Rule, Verdict } from '#shared/permissions'
import type { Profile, Skill } from '../../../config/profile'
import { activeSkills, type AgentRun } from '../agent-run'
import type { FolderContext } from '../../context'
import type { PermissionState } from '../../native-host'
import { judge } from '../../../permissions/gate'
import type { Policy } from '../../../permissions/policy'

/** The tools that read, change, send or start something: all that a lost deny rule could have been about. */
const GUARDED_TOOLS = ['Bash', 'Read', 'Edit', 'WebFetch', 'WebSearch', 'Agent', 'Skill', 'mcp__*']

export function rulesFrom(texts: readonly string[], verdict: Verdict, source: string, root: string): Rule[] {
  return texts.map((text) => ({ verdict, text, source, root }))
}

/** The policy that a folder's files and a session's options make, before any agent comes into it. */
export function basePolicy({ dataFolder, manualFolder, env }: FolderContext, profile: Profile): Policy {
  const inDoubt = profile.unreadableSettings.flatMap((path) =>
    rulesFrom(GUARDED_TOOLS, 'ask', `${path} (it cannot be read, and may deny this)`, profile.projectRoot),
  )
  const skillFolders = profile.skills.filter(({ trusted }) => trusted).map(({ path }) => dirname(path))
  return {
    mode: 'default',
    rules: [...profile.rules, ...inDoubt],
    canPrompt: true,
    cwd: profile.cwd,
    home: profile.home,
    extraFolders: profile.extraFolders,
    dataFolder,
    env: { ...env, ...profile.env },
    readableFolders: [manualFolder, ...new Set(skillFolders)],
    writableFolders: [],
  }
}

export function skillRules({ allowedTools, disallowedTools, path }: Skill, root: string): Rule[] {
  return [...rulesFrom(allowedTools, 'allow', path, root), ...rulesFrom(disallowedTools, 'deny', path, root)]
}

export function policyOf(
  agent: AgentRun,
  standing: Omit<PermissionState, 'handedOver' | 'replayed'>,
): Policy {
  const { session, worktree, memory } = agent
  const { projectRoot } = session.profile
  const base = basePolicy(session.facts, session.profile)
  const rules = [
    ...base.rules,
    ...rulesFrom(standing.grants, 'allow', 'this session', projectRoot),
    ...activeSkills(agent).flatMap((skill) => skillRules(skill, projectRoot)),
  ]
  const memoryFolders = memory ? [memory.folder] : []
  return {
    ...base,
    // The user's word on this very call outranks a mode, though never a deny rule.
    mode: standing.approved ? 'default' : standing.mode,
    underDontAsk: standing.underDontAsk && !standing.approved,
    canPrompt: standing.canPrompt,
    rules,
    cwd: agent.cwd,
    readableFolders: [...base.readableFolders, session.outputFolder, ...memoryFolders],
    writableFolders: memoryFolders,
    worktree,
  }
}

/** The policy for something that is no open call, such as a redirect or a skill's command. */
export async function currentPolicy(agent: AgentRun): Promise<Policy> {
  return policyOf(agent, await agent.host.permissionState(null))
}

/** Why a fetch may not follow a redirect, if it may not. Nobody is asked: the model can fetch the target itself. */
export async function redirectRefusal(agent: AgentRun, url: string): Promise<string | undefined> {
  const { decision, reason } = await judge({ name: 'WebFetch', input: { url } }, await currentPolicy(agent))
  return decision === 'allow' ? undefined : reason
}
