import type { Definition } from '#shared/definitions'
import { parseRule } from '#shared/rules'
import { foldName } from '#shared/text'
import type { Profile } from '../../../config/profile'
import { isAgentHidden } from '../../../permissions/rules'
import type { AgentContext } from '../../runtime'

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

/** The agents that one agent may start. */
export interface Startable {
  definitions: Definition[]
  mayFork: boolean
}

/** `Agent(a, b)` among its tools limits only a lead and its forks. */
export function startableBy({ definition, kind }: AgentContext, { definitions, rules }: Profile): Startable {
  const entries = (kind === 'lead' || kind === 'fork' ? (definition?.tools ?? []) : [])
    .flatMap((written) => parseRule(written) ?? [])
    .filter(({ tool }) => ['agent', 'task'].includes(foldName(tool)))
  const limit = entries.flatMap(({ specifier }) => specifier?.split(',').map(foldName) ?? [])
  const isLimited = entries.length > 0 && entries.every(({ specifier }) => specifier !== undefined)
  const mayStart = (name: string): boolean =>
    !isAgentHidden(name, rules) && (!isLimited || limit.includes(foldName(name)))
  return { definitions: definitions.filter(({ name }) => mayStart(name)), mayFork: mayStart('fork') }
}

/** The definition that a call names, or null for a fork. It throws if that may not be started. */
export function chooseAgent(name: string, { definitions, mayFork }: Startable): Definition | null {
  return foldName(name) === 'fork' && mayFork ? null : findDefinition(name, definitions)
}

/** Whether a definition's `tools`, or what it implies, includes one of the session's tools. */
export function isWanted(toolName: string, definition: Definition | null, hasMemory = false): boolean {
  if (!definition?.tools) return true
  const servers = (definition.mcpServers ?? []).flatMap((server) =>
    typeof server === 'string' ? [`mcp__${server}`] : [],
  )
  const memoryTools = hasMemory ? ['Read', 'Write', 'Edit'] : []
  return isListed(toolName, [...definition.tools, ...servers, ...memoryTools])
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
