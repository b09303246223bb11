import { coded, word } from '#shared/language/coded'
import type { Skill } from '../../../config/profile'
import type { AgentRun } from '../agent-run'
import type { PermissionState } from '../../native-host'
import { judge } from '../../../permissions/gate'
import type { Policy, PolicyRule } from '../../../permissions/policy'
import { basePolicy, rulesFrom } from '../../base-policy'

export function skillRules({ allowedTools, disallowedTools, path }: Skill, root: string): PolicyRule[] {
  return [...rulesFrom(allowedTools, 'allow', path, root), ...rulesFrom(disallowedTools, 'deny', path, root)]
}

export function policyOf(agent: AgentRun, state: Omit<PermissionState, 'handedOver' | 'replayed'>): Policy {
  const { session, worktree, memory } = agent
  const { projectRoot } = session.profile
  const base = basePolicy(session.context, session.profile)
  const rules = [
    ...base.rules,
    ...rulesFrom(state.grants, 'allow', coded('source.session'), projectRoot),
    ...agent.conversation.activeSkills.flatMap((skill) => skillRules(skill, projectRoot)),
  ]
  const memoryFolders = memory ? [memory.folder] : []
  return {
    ...base,
    // The user's approval of this call overrides the mode, but never a deny rule.
    mode: state.approved ? 'default' : state.mode,
    underDontAsk: state.underDontAsk && !state.approved,
    canPrompt: state.canPrompt,
    rules,
    cwd: agent.cwd,
    readableFolders: [...base.readableFolders, session.outputFolder, ...memoryFolders],
    writableFolders: [...memoryFolders, ...(session.profile.sandbox.enabled ? [session.tempFolder] : [])],
    worktree,
  }
}

/** The policy for something that is no open call, such as a redirect or a skill's command. */
export async function currentPolicy(agent: AgentRun): Promise<Policy> {
  return policyOf(agent, await agent.host.permissionState(null))
}

/** Why a fetch may not follow a redirect, if it may not. Nobody is asked: the model can fetch the target itself. */
export async function redirectRefusal(agent: AgentRun, url: string): Promise<string | undefined> {
  const { decision, why } = await judge({ name: 'WebFetch', input: { url } }, await currentPolicy(agent))
  return decision === 'allow' ? undefined : word(why)
}
