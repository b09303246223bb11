import { problemAt, type Definition, type Link, type Problem } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { foldName } from '#shared/text'
import { withoutUnset } from './reading/field'

/** The handoffs and agent tools that name a missing agent or have an invalid schema. */
export async function linkProblems(definitions: readonly Definition[]): Promise<Problem[]> {
  const names = new Set(definitions.map(({ name }) => foldName(name)))
  const problems: Problem[] = []
  for (const { name, path, handoffs = [], agentTools = [] } of definitions) {
    for (const link of [...handoffs, ...agentTools]) {
      const values = { tool: link.toolName, owner: name, agent: link.agent }
      const cause = await schemaFault(link)
      const fault = !names.has(foldName(link.agent))
        ? coded('link.no-such-agent', values)
        : cause && coded('link.invalid-schema', { ...values, cause })
      // A warning, since the agent itself loads and works without this tool.
      if (fault) problems.push(problemAt(path ?? '--agents', 'warning', fault))
    }
  }
  return problems
}

async function schemaFault({ schema }: Link): Promise<string | undefined> {
  if (!schema) return undefined
  const { checkedInput } = await import('./json-schema/checked-input')
  try {
    checkedInput(schema)
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}

/** A plugin's agent may name the other agents of its plugin without the prefix. */
export function withSiblingsNamed(definition: Definition, all: readonly Definition[]): Definition {
  const prefix = definition.name.slice(0, definition.name.indexOf(':') + 1)
  const inFull = <L extends Link>(link: L): L =>
    all.some(({ name }) => name === prefix + link.agent) ? { ...link, agent: prefix + link.agent } : link
  return withoutUnset({
    ...definition,
    handoffs: definition.handoffs?.map(inFull),
    agentTools: definition.agentTools?.map(inFull),
  })
}
