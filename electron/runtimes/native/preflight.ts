import type { ConfigReport } from '#shared/definitions'
import { conflict } from '#shared/errors'
import { word } from '#shared/language/coded'
import { unknownModelMessage } from '#shared/models'
import type { Decision } from '#shared/permissions'
import type { Roster } from '#shared/teams'
import { canonicalToolName, type Call } from '#shared/tool-calls'
import { summarise } from '../../config/grants'
import type { Profile } from '../../config/profile'
import { rulesFrom, basePolicy } from './base-policy'
import { withHomeExpanded } from './calls/paths'
import { asTeammate, withTeamTools } from './delegation/assignment'
import { findDefinition } from './delegation/definitions'
import type { FolderContext, LeadPlan } from '../runtime'
import { leadChoices, modelNamed } from './lead-choices'
import { judge } from '../../permissions/gate'
import type { Policy } from '../../permissions/policy'
import { readProfile } from './readers'

// Questions about a folder's configuration that need no running session.

export async function planLead(context: FolderContext, roster: Roster): Promise<LeadPlan> {
  const profile = await readProfile(context)
  const { mcpConfigs = [], pluginDirs = [] } = context.options
  const given = [...mcpConfigs, ...pluginDirs, '--agents', '--mcp-config']
  const fault = profile.problems.find(({ path, severity }) => severity === 'error' && given.includes(path))
  if (fault) throw new Error(`${fault.path}: ${fault.message}`)
  const team = roster.map(({ name, agent = 'general-purpose', model }) => {
    const definition = asTeammate(findDefinition(agent, profile.definitions))
    const resolved = modelNamed(model ?? definition.model, context, profile)
    if (model !== undefined && !resolved) throw new Error(unknownModelMessage(model))
    return { name, definition, model: resolved }
  })
  const { definition, ...lead } = resolveLead(context, profile)
  return { ...lead, definition: definition && team.length > 0 ? withTeamTools(definition) : definition, team }
}

export async function inspect(context: FolderContext): Promise<ConfigReport> {
  const { definitions, shadowed, skills, problems, trustFolder, trusted, withheld } =
    await readProfile(context)
  const listed = skills
    .filter(({ userInvocable }) => userInvocable)
    .map(({ name, description, path, argumentHint }) => ({ name, description, path, argumentHint }))
  const awaitingTrust = summarise(withheld).map((phrase) => word(phrase))
  return { agents: definitions, shadowed, skills: listed, problems, trustFolder, trusted, awaitingTrust }
}

/** What the gate would say to a lead. No hook and no classifier runs. */
export async function check({ name, input }: Call, context: FolderContext): Promise<Decision> {
  const profile = await readProfile(context)
  const policy = { ...basePolicy(context, profile), mode: resolveLead(context, profile).permissionMode }
  return judge(withHomeExpanded({ name: canonicalToolName(name), input }, profile.home), policy)
}

/** Whether a call would be allowed if these allow rules were added. A mode that allows everything does not count. */
export async function wouldAllow(
  call: Call,
  context: FolderContext,
  agent: Pick<Policy, 'cwd' | 'worktree' | 'mode'>,
  texts: string[],
): Promise<boolean> {
  const profile = await readProfile(context)
  const base = basePolicy(context, profile)
  const rules = [...base.rules, ...rulesFrom(texts, 'allow', 'the new rule', profile.projectRoot)]
  const mode = agent.mode === 'plan' || agent.mode === 'acceptEdits' ? agent.mode : 'default'
  return (await judge(call, { ...base, ...agent, mode, rules })).decision === 'allow'
}

function resolveLead(context: FolderContext, profile: Profile): Omit<LeadPlan, 'team'> {
  const { options } = context
  const agent = options.agent ?? profile.agent
  const definition = agent === undefined ? null : findDefinition(agent, profile.definitions)
  const { model, effort, mode } = leadChoices(context, profile, definition)
  // An unknown model in a file has been reported as a problem, but one that was typed is refused.
  if (options.model !== undefined && model.by !== 'user') throw new Error(unknownModelMessage(options.model))
  if (mode.value === 'bypassPermissions' && profile.bypassDisabled) throw conflict('failure.bypassForbidden')
  return {
    definition,
    model: model.value,
    effort: effort.value,
    permissionMode: mode.value,
    worktreeBase: profile.worktreeBase,
    env: profile.env,
  }
}
