import type { Definition } from '#shared/definitions'
import { parseRule } from '#shared/rules'
import { foldName } from '#shared/text'
import { isAgentHidden } from '../../../permissions/gate'
import type { AgentRun } from '../agent-run'

/** Letter case matters only between two definitions that differ in nothing else. */
export function lookUpDefinition(name: string, definitions: readonly Definition[]): Definition | undefined {
  return (
    definitions.find((each) => each.name === name) ??
    definitions.find((each) => foldName(each.name) === foldName(name))
  )
}

export function findDefinition(name: string, definitions: readonly Definition[]): Definition {
  const definition = lookUpDefinition(name, definitions)
  if (definition) return definition
  throw new Error(
    `There is no agent named "${name}" to start. Choose from: ${definitions.map((each) => each.name).join(', ')}.`,
  )
}

export function startableAgents(agent: AgentRun): Definition[] {
  const mayStart = starter(agent)
  return agent.session.profile.definitions.filter(({ name }) => mayStart(name))
}

export function mayFork(agent: AgentRun): boolean {
  return starter(agent)('fork')
}

/** Whether there is anything to start. A session with no definitions at all is not offered forks either. */
export function startsAgents(agent: AgentRun): boolean {
  return startableAgents(agent).length > 0 || (agent.session.profile.definitions.length > 0 && mayFork(agent))
}

/** Which agents this one may start. `Agent(a, b)` among its tools limits only a lead and its forks. */
function starter({ session, definition, kind }: AgentRun): (name: string) => boolean {
  const entries = (kind === 'lead' || kind === 'fork' ? (definition?.tools ?? []) : [])
    .flatMap((written) => parseRule(written) ?? [])
    .filter(({ tool }) => ['agent', 'task'].includes(foldName(tool)))
  const limit = entries.flatMap(({ specifier }) => specifier?.split(',').map(foldName) ?? [])
  const isLimited = entries.length > 0 && entries.every(({ specifier }) => specifier !== undefined)
  return (name) =>
    !isAgentHidden(name, session.profile.rules) && (!isLimited || limit.includes(foldName(name)))
}

/** The definition that a call names, or null for a fork. It throws if this agent may not start that. */
export function chooseAgent(agent: AgentRun, name: string): Definition | null {
  return foldName(name) === 'fork' && mayFork(agent) ? null : findDefinition(name, startableAgents(agent))
}

/** Whether a definition's `tools`, or what it implies, takes in one of the session's tools. */
export function isWanted(toolName: string, definition: Definition | null, hasMemory = false): boolean {
  if (!definition?.tools) return true
  const servers = (definition.mcpServers ?? []).flatMap((server) =>
    typeof server === 'string' ? [`mcp__${server}`] : [],
  )
  return isListed(toolName, [
    ...definition.tools,
    ...servers,
    ...(hasMemory ? ['Read', 'Write', 'Edit'] : []),
  ])
}

export function isDisallowed(toolName: string, definition: Definition | null): boolean {
  return isListed(toolName, definition?.disallowedTools ?? [])
}

/** Whether a list names a tool, by itself or with its whole server. */
function isListed(toolName: string, list: readonly string[]): boolean {
  const name = toolName.toLowerCase()
  return list.some((written) => {
    const listed = (parseRule(written)?.tool ?? written).toLowerCase().replace(/^task$/, 'agent')
    if (listed.endsWith('*')) return name.startsWith(listed.slice(0, -1))
    return listed === name || (listed.startsWith('mcp__') && name.startsWith(`${listed}__`))
  })
}
