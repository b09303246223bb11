import type { Definition } from '#shared/definitions'
import { parseRule } from '#shared/rules'
import { foldName } from '#shared/text'
import { canonicalToolName } from '#shared/tool-calls'
import type { Agent } from '../agent'
import { isAgentHidden } from '../permissions/gate'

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

/** The definitions that this agent may start. `Agent(a, b)` among its tools limits only a lead and its forks. */
export function startableAgents({ session, definition, kind }: Agent): Definition[] {
  const { definitions, rules } = session.profile
  const entries = (kind === 'lead' || kind === 'fork' ? (definition?.tools ?? []) : [])
    .flatMap((written) => parseRule(written) ?? [])
    .filter(({ tool }) => canonicalToolName(tool) === 'Agent')
  const limit = entries.flatMap(({ specifier }) => specifier?.split(',').map(foldName) ?? [])
  const isLimited = entries.length > 0 && entries.every(({ specifier }) => specifier !== undefined)
  return definitions.filter(
    ({ name }) => !isAgentHidden(name, rules) && (!isLimited || limit.includes(foldName(name))),
  )
}
