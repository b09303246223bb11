import type { ConfigReport, Definition } from '#shared/definitions'
import { DEFAULT_MODEL, resolveModel, unknownModelMessage, type Effort } from '#shared/models'
import type { Decision, PermissionMode } from '#shared/permissions'
import type { Roster } from '#shared/teams'
import { canonicalToolName, type Call } from '#shared/tool-calls'
import { loadProfile } from '../config/load-profile'
import type { Profile } from '../config/profile'
import { withHomeExpanded } from './calls/paths'
import { basePolicy, rulesFrom } from './calls/policy'
import { asTeammate, withTeamTools } from './delegation/assignment'
import { builtInAgents } from './delegation/built-ins'
import { findDefinition } from './delegation/definitions'
import type { Setting } from './facts'
import { judge } from './permissions/gate'
import type { Policy } from './permissions/policy'

// What can be said about a session before it exists.

/** A new session's lead, once its options and its folder's settings are weighed. */
export interface LeadPlan extends Pick<Profile, 'worktreeBase'> {
  definition: Definition | null
  model: string
  effort: Effort | null
  permissionMode: PermissionMode
  team: PlannedTeammate[]
}

export interface PlannedTeammate {
  name: string
  definition: Definition
  /** Undefined for the lead's. */
  model: string | undefined
}

export function readProfile({
  options,
  env,
  trustedFolders,
  models,
  manualFolder,
}: Setting): Promise<Profile> {
  return loadProfile({ options, env, trustedFolders, models, builtIns: builtInAgents(manualFolder) })
}

export async function planLead(setting: Setting, roster: Roster): Promise<LeadPlan> {
  const profile = await readProfile(setting)
  const { mcpConfigs = [], pluginDirs = [] } = setting.options
  const given = [...mcpConfigs, ...pluginDirs, '--agents', '--mcp-config']
  const fault = profile.problems.find(({ path, severity }) => severity === 'error' && given.includes(path))
  if (fault) throw new Error(`${fault.path}: ${fault.message}`)
  const team = roster.map(({ name, agent = 'general-purpose', model }) => {
    const definition = asTeammate(findDefinition(agent, profile.definitions))
    const resolved = resolveIn(setting, profile, model ?? definition.model)
    if (model !== undefined && !resolved) throw new Error(unknownModelMessage(model))
    return { name, definition, model: resolved }
  })
  const { definition, ...lead } = weigh(setting, profile)
  return { ...lead, definition: definition && team.length > 0 ? withTeamTools(definition) : definition, team }
}

export async function inspect(setting: Setting): Promise<ConfigReport> {
  const { definitions, shadowed, skills, problems, trustFolder, trusted, awaitingTrust } =
    await readProfile(setting)
  const listed = skills
    .filter(({ userInvocable }) => userInvocable)
    .map(({ name, description, path, argumentHint }) => ({ name, description, path, argumentHint }))
  return { agents: definitions, shadowed, skills: listed, problems, trustFolder, trusted, awaitingTrust }
}

/** What the gate would say to a lead. No hook and no classifier runs. */
export async function check({ name, input }: Call, setting: Setting): Promise<Decision> {
  const profile = await readProfile(setting)
  const policy = { ...basePolicy(setting, profile), mode: weigh(setting, profile).permissionMode }
  return judge(withHomeExpanded({ name: canonicalToolName(name), input }, profile.home), policy)
}

/** Whether a call that an agent once made would pass, were these rules allowed too. No mode settles it. */
export async function wouldAllow(
  call: Call,
  setting: Setting,
  agent: Pick<Policy, 'cwd' | 'mainCheckout' | 'mode'>,
  texts: string[],
): Promise<boolean> {
  const profile = await readProfile(setting)
  const base = basePolicy(setting, profile)
  const rules = [...base.rules, ...rulesFrom(texts, 'allow', 'the new rule', profile.projectRoot)]
  const mode = agent.mode === 'plan' || agent.mode === 'acceptEdits' ? agent.mode : 'default'
  return (await judge(call, { ...base, ...agent, mode, rules })).decision === 'allow'
}

function resolveIn(
  { models, env }: Setting,
  profile: Profile,
  name: string | null | undefined,
): string | undefined {
  return name ? resolveModel(name, models, { ...env, ...profile.env }) : undefined
}

function weigh(setting: Setting, profile: Profile): Omit<LeadPlan, 'team'> {
  const { options } = setting
  const agent = options.agent ?? profile.agent
  const definition = agent === undefined ? null : findDefinition(agent, profile.definitions)
  const resolve = (name: string | null | undefined): string | undefined => resolveIn(setting, profile, name)
  // An unknown model in a file has been reported as a problem, and the next choice stands in.
  const model =
    options.model === undefined
      ? (resolve(definition?.model) ??
        resolve(profile.env.ANTHROPIC_MODEL ?? setting.env.ANTHROPIC_MODEL) ??
        resolve(profile.model) ??
        resolve(DEFAULT_MODEL))
      : resolve(options.model)
  if (!model) throw new Error(unknownModelMessage(options.model ?? DEFAULT_MODEL))
  const permissionMode =
    options.permissionMode ?? definition?.permissionMode ?? profile.defaultMode ?? 'default'
  if (permissionMode === 'bypassPermissions' && profile.bypassDisabled) {
    throw new Error('Settings forbid bypassPermissions here (permissions.disableBypassPermissionsMode).')
  }
  const effort = options.effort ?? definition?.effort ?? profile.effort ?? null
  return { definition, model, effort, permissionMode, worktreeBase: profile.worktreeBase }
}
