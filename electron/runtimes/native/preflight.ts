import type { ConfigReport } from '#shared/definitions'
import { conflict, invalid } from '#shared/errors'
import { word } from '#shared/language/coded'
import { unknownModel } from '#shared/models'
import type { Decision } from '#shared/permissions'
import type { Environment } from '#shared/session-options'
import type { Roster } from '#shared/teams'
import { canonicalToolName, type Call } from '#shared/tool-calls'
import { summarise } from '../../config/grants'
import type { Profile } from '../../config/profile'
import { judge } from '../../permissions/gate'
import type { Policy } from '../../permissions/policy'
import { checkSandbox as findSandbox } from '../../platform/sandbox/programs'
import type { FolderContext, LeadPlan } from '../runtime'
import { rulesFrom, basePolicy } from '../base-policy'
import { gateOptionsFor, placementOf } from './calls/containment'
import { withHomeExpanded } from './calls/paths'
import { asTeammate, withTeamTools } from './delegation/assignment'
import { findDefinition } from './delegation/definitions'
import { leadChoices, modelNamed } from './lead-choices'
import { readProfile } from './shared-reads'
import { structuredOutputTool } from './tools/structured-output'

// Questions about a folder's configuration that need no running session.

export async function planLead(context: FolderContext, roster: Roster): Promise<LeadPlan> {
  const profile = await readProfile(context)
  const { mcpConfigs = [], pluginDirs = [], fallbackModels = [], jsonSchema } = context.options
  const unknown = fallbackModels.find((name) => !modelNamed(name, context, profile))
  if (unknown !== undefined) throw unknownModel(unknown)
  if (jsonSchema) await structuredOutputTool(jsonSchema)
  const given = [...mcpConfigs, ...pluginDirs, '--agents', '--mcp-config']
  const fault = profile.problems.find(({ path, severity }) => severity === 'error' && given.includes(path))
  if (fault) throw invalid('named-fault', { name: fault.path, fault: fault.coded })
  const team = roster.map(({ name, agent = 'general-purpose', model }) => {
    const definition = asTeammate(findDefinition(agent, profile.definitions))
    const resolved = modelNamed(model ?? definition.model, context, profile)
    if (model !== undefined && !resolved) throw unknownModel(model)
    return { name, definition, model: resolved }
  })
  const { definition, ...lead } = resolveLead(context, profile)
  const sandbox = profile.sandbox.enabled
  if (sandbox && context.options.sandbox === false) throw conflict('sandbox.required')
  if (sandbox) await checkSandbox(context.env)
  return {
    ...lead,
    sandbox,
    definition: definition && team.length > 0 ? withTeamTools(definition) : definition,
    team,
  }
}

export async function checkSandbox(env: Environment): Promise<void> {
  await findSandbox(env)
}

export async function inspect(context: FolderContext): Promise<ConfigReport> {
  const { definitions, shadowed, skills, problems, trustFolder, trusted, withheld, sandbox } =
    await readProfile(context)
  const listed = skills
    .filter(({ userInvocable }) => userInvocable)
    .map(({ name, description, path, argumentHint }) => ({ name, description, path, argumentHint }))
  const awaitingTrust = summarise(withheld).map((phrase) => word(phrase))
  return {
    agents: definitions,
    shadowed,
    skills: listed,
    problems,
    trustFolder,
    trusted,
    awaitingTrust,
    sandbox: sandbox.enabled,
  }
}

/** What the gate would say to a lead. No hook and no classifier runs. */
export async function check({ name, input }: Call, context: FolderContext): Promise<Decision> {
  const profile = await readProfile(context)
  const policy = { ...basePolicy(context, profile), mode: resolveLead(context, profile).permissionMode }
  const call = withHomeExpanded({ name: canonicalToolName(name), input }, profile.home)
  return judge(call, policy, gateOptionsFor(placementOf(call, profile, policy), profile))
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
  if (options.model !== undefined && model.by !== 'user') throw unknownModel(options.model)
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
