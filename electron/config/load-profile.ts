import { problemAt, type Definition, type Link, type Problem } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import { isSwitchedOn, type SessionOptions } from '#shared/session-options'
import { linkProblems } from './links'
import { createContext, firstOfEachName, holdForTrust, type Context, type ContextRequest } from './context'
import { loadOwnDefinitions, loadPluginDefinitions } from './definitions'
import { loadInstructions } from './instructions'
import { chooseServers, readMcpConfig } from './mcp-config'
import { memoryAwaitsTrust } from './memory'
import { loadPlugins } from './plugins'
import type { Profile, Skill } from './profile'
import { withoutUnset } from './reading/field'
import { sandboxInWorktree } from './sandbox-settings'
import { loadSettings } from './settings'
import { loadSkills } from './skills'

export interface ProfileRequest extends ContextRequest {
  options: SessionOptions
  builtIns: Definition[]
}

/** Reads everything that applies to a session. What is wrong in a file ends up in `problems`, never thrown. */
export async function loadProfile({ options, builtIns, ...request }: ProfileRequest): Promise<Profile> {
  const context = await createContext(options.cwd, request)
  // The one chain of reads that cannot overlap: settings enable plugins, which bring agents and skills.
  const settingsRead = loadSettings(options, context)
  const pluginsRead = settingsRead.then((read) =>
    loadPlugins(options.pluginDirs ?? [], read.plugins, context),
  )
  const [settings, plugins, pluginDefinitions, skills, ownDefinitions, instructions, mcpConfig] =
    await Promise.all([
      settingsRead,
      pluginsRead,
      pluginsRead.then((read) => loadPluginDefinitions(read, context)),
      pluginsRead.then((read) => loadSkills(read, context)),
      loadOwnDefinitions(options.agents, context),
      loadInstructions(context),
      readMcpConfig(options.mcpConfigs ?? [], context),
    ])

  const env = { ...context.env, ...settings.env }
  const withoutBuiltIns = isSwitchedOn(env, 'CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS')
  const { kept, hidden } = firstOfEachName([
    ...ownDefinitions,
    ...pluginDefinitions,
    ...(withoutBuiltIns ? [] : builtIns),
  ])
  const definitions = kept.map((definition) => withFullNames(definition, kept, skills, context))
  context.problems.push(...(await linkProblems(definitions)))
  for (const { name, path } of definitions.filter((each) => memoryAwaitsTrust(each, context.trusted))) {
    if (path) holdForTrust({ memory: [name] }, path, context)
  }
  const mcpServers = chooseServers(
    mcpConfig,
    plugins.flatMap((plugin) => plugin.mcpServers),
    settings.servers,
    context,
  )
  const heedHookSwitch = <Holder extends Definition | Skill>(holder: Holder): Holder =>
    holder.hooks && !settings.runsHooksOf(holder.scope) ? { ...holder, hooks: [] } : holder

  const { cwd, home, root, configFolder, trustFolder, trusted } = context
  const { runsHooksOf, disableAllHooks, mergeCheck, plugins: enabled, servers, ...inForce } = settings
  return withoutUnset({
    ...inForce,
    ...{ cwd, home, root, configFolder, trustFolder, trusted },
    withheld: context.awaitingTrust,
    managedFolder: context.managedFolder,
    definitions: definitions.map(heedHookSwitch),
    shadowed: hidden,
    skills: skills.map(heedHookSwitch),
    ...instructions,
    hooks: [...settings.hooks, ...(runsHooksOf('plugin') ? plugins.flatMap((plugin) => plugin.hooks) : [])],
    mcpServers,
    worktreeBase: settings.worktreeBase ?? 'default-branch',
    problems: inFileOrder(context.problems),
  })
}

/**
 * The profile of an agent whose session started elsewhere than in its worktree. The worktree's branch decides. The
 * session keeps its restrictions, its folders, and the agents and skills that the worktree has none of that name for.
 */
export function profileInWorktree(own: Profile, started: Profile): Profile {
  const isElsewhere = (path: string): boolean =>
    started.settingsFiles.includes(path) && !own.settingsFiles.includes(path)
  const restrictions = started.rules.filter(
    ({ verdict, source }) => verdict !== 'allow' && isElsewhere(source),
  )
  const merged = {
    ...own,
    sandbox: sandboxInWorktree(own.sandbox, started.sandbox),
    rules: [...own.rules, ...restrictions],
    settingsFiles: [...new Set([...own.settingsFiles, ...started.settingsFiles])],
    unreadableSettings: [...new Set([...own.unreadableSettings, ...started.unreadableSettings])],
    extraFolders: started.extraFolders,
    definitions: firstOfEachName([...own.definitions, ...started.definitions]).kept,
    skills: firstOfEachName([...own.skills, ...started.skills]).kept,
  }
  if (!started.sandbox.enabled) return merged
  // A sandboxed command can commit anything to a branch, so nothing that grants or runs is taken from there.
  const { hooks, env, definitions, skills } = started
  const rules = [
    ...merged.rules.filter(({ verdict }) => verdict !== 'allow'),
    ...started.rules.filter(({ verdict }) => verdict === 'allow'),
  ]
  return { ...merged, hooks, env, definitions, skills, rules }
}

/** A plugin's agent may name its plugin's skills and other agents without their prefix. */
function withFullNames(
  definition: Definition,
  agents: Definition[],
  skills: Skill[],
  { problems }: Context,
): Definition {
  const { name, path } = definition
  const prefix = name.slice(0, name.indexOf(':') + 1)
  const find = (written: string, among: { name: string }[]): string | undefined =>
    [prefix + written, written].find((full) => among.some((each) => each.name === full))
  const linkInFull = <L extends Link>(link: L): L => ({
    ...link,
    agent: find(link.agent, agents) ?? link.agent,
  })
  const skillInFull = (skill: string): string => {
    const found = find(skill, skills)
    if (!found)
      problems.push(
        problemAt(path ?? '--agents', 'warning', coded('definition.no-such-skill', { name, skill })),
      )
    return found ?? skill
  }
  return withoutUnset({
    ...definition,
    skills: definition.skills?.map(skillInFull),
    handoffs: definition.handoffs?.map(linkInFull),
    agentTools: definition.agentTools?.map(linkInFull),
  })
}

/** Files are read at once and finish in any order, and two readers can meet the same fault. */
function inFileOrder(problems: Problem[]): Problem[] {
  const distinct = new Map(problems.map((problem) => [JSON.stringify(problem), problem]))
  return [...distinct.values()].sort((a, b) =>
    a.path === b.path ? (a.line ?? 0) - (b.line ?? 0) : a.path < b.path ? -1 : 1,
  )
}
