import {
  problemAt,
  type AgentTool,
  type Definition,
  type Handoff,
  type Link,
  type Problem,
} from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { EFFORTS } from '#shared/models'
import { foldName, wordList } from '#shared/text'
import { TOOL_NAMES } from '#shared/tool-calls'
import { isRecord } from '#shared/validation'
import { holdForTrust, readKnownModel, type Context, type Origin } from './context'
import { hookText } from './grants'
import { readHooks } from './hooks'
import { fold, readPhrases, warnOfUnused, withoutUnset, type Field } from './reading/field'

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,128}$/
const SCHEMA_KEYWORDS = wordList('type properties additionalProperties required $ref allOf anyOf oneOf')
const LINK_KEYS = 'agent toolName toolDescription enabled'
const HANDOFF_KEYS = wordList(`${LINK_KEYS} inputSchema onHandoff inputFilter nestHistory`)
const AGENT_TOOL_KEYS =
  wordList(`${LINK_KEYS} parameters includeInputSchema inputBuilder outputExtractor maxTurns
  needsApproval model effort hooks keepHistory`)

/** Reads the `handoffs` and `agentTools` of the definition named `owner`. */
export function readLinks(
  fields: Field,
  owner: string,
  { scope }: Origin,
  context: Context,
): Pick<Definition, 'handoffs' | 'agentTools'> {
  const reader = new LinkReader(owner, scope !== 'plugin' && (scope !== 'project' || context.trusted))
  const handoffs = reader.each(fields.get('handoffs'), (item, agent) => reader.handoff(item, agent))
  const agentTools = reader.each(fields.get('agentTools'), (item, agent) =>
    reader.agentTool(item, agent, context),
  )
  const [first] = reader.withheld
  if (scope === 'plugin') first?.warn(coded('link.in-plugin'))
  else if (first)
    holdForTrust({ callback: reader.withheld.flatMap(callbackTexts) }, fields.source.path, context)
  return { handoffs, agentTools }
}

function callbackTexts(field: Field): string[] {
  if (field.key === 'hooks') return readHooks(field).map(hookText)
  return [`${field.key}: ${commandIn(field) ?? ''}`]
}

/** A command, or `{command}` as a hook has it. */
function commandIn(field: Field): string | undefined {
  return (isRecord(field.value) ? field.get('command') : field).text()
}

/** A bare list of fields, such as `{reason: string}`, is valid JSON Schema, but one that asks for nothing. */
function isSchema(value: unknown): boolean {
  return isRecord(value) && (Object.keys(value).length === 0 || SCHEMA_KEYWORDS.some((key) => key in value))
}

/** A callback that may not run is withheld, and whatever it would have guarded stays closed. */
class LinkReader {
  readonly withheld: Field[] = []
  readonly #owner: string
  readonly #mayRun: boolean
  readonly #toolNames = new Set<string>([...TOOL_NAMES, 'Task'])

  constructor(owner: string, mayRun: boolean) {
    this.#owner = owner
    this.#mayRun = mayRun
  }

  each<T extends Link>(list: Field, read: (item: Field, agent: string) => T): T[] | undefined {
    if (!list.isSet) return undefined
    return list.items().flatMap((item) => {
      const agents = isRecord(item.value) ? [item.get('agent').text() ?? []].flat() : readPhrases(item)
      if (agents.length === 0) item.fail(coded('link.no-agent', { key: list.key, owner: this.#owner }))
      return agents
        .map((agent) => withoutUnset(read(item, agent)))
        .filter((link) => this.#claimToolName(link, item))
    })
  }

  handoff(item: Field, agent: string): Handoff {
    const filter = item.get('inputFilter')
    const isBuiltIn = typeof filter.value === 'string' && fold(filter.value) === 'removealltools'
    const inputFilter = isBuiltIn ? 'removeAllTools' : this.#callback(filter)
    const link = this.#link(item, agent, {
      prefix: 'transfer_to_',
      schemaKey: 'inputSchema',
      keys: HANDOFF_KEYS,
    })
    return {
      ...link,
      enabled: filter.isSet && inputFilter === undefined ? false : link.enabled,
      onHandoff: this.#callback(item.get('onHandoff')),
      inputFilter,
      nestHistory: item.get('nestHistory').flag(),
    }
  }

  agentTool(item: Field, agent: string, context: Context): AgentTool {
    const link = this.#link(item, agent, { prefix: '', schemaKey: 'parameters', keys: AGENT_TOOL_KEYS })
    const extractor = this.#callback(item.get('outputExtractor'))
    const origin = `the agent tool ${link.toolName} in ${this.#owner} (${item.source.path})`
    return {
      ...link,
      includeInputSchema: item.get('includeInputSchema').flag(),
      inputBuilder: this.#callback(item.get('inputBuilder')),
      outputExtractor: extractor === undefined ? undefined : { command: extractor, origin },
      maxTurns: item.get('maxTurns').positiveNumber({ whole: true }),
      needsApproval: this.#flagOrCallback(item.get('needsApproval'), { unset: false, withheld: true }),
      model: readKnownModel(item.get('model'), context),
      effort: item.get('effort').choice(EFFORTS),
      hooks: this.#permits(item.get('hooks')) ? readHooks(item.get('hooks')) : undefined,
      keepHistory: item.get('keepHistory').flag(),
    }
  }

  #link(
    item: Field,
    agent: string,
    { prefix, schemaKey, keys }: { prefix: string; schemaKey: string; keys: string[] },
  ): Link {
    if (isRecord(item.value)) warnOfUnused(item.entriesOtherThan(keys))
    const schema = item.get(schemaKey)
    const isFaulty = schema.isSet && !isSchema(schema.value)
    if (isFaulty) schema.fail(coded('link.not-a-schema', { key: schema.key, owner: this.#owner }))
    return {
      agent,
      toolName: item.get('toolName').text() ?? prefix + agent.replace(/[^a-zA-Z0-9_-]/g, '_'),
      toolDescription: item.get('toolDescription').text(),
      schema: isRecord(schema.value) ? schema.value : undefined,
      enabled: !isFaulty && this.#flagOrCallback(item.get('enabled'), { unset: true, withheld: false }),
    }
  }

  #claimToolName({ toolName }: Link, item: Field): boolean {
    const isTaken = this.#toolNames.has(toolName) || toolName.startsWith('mcp__')
    const isUsable = !isTaken && TOOL_NAME.test(toolName)
    if (!isUsable)
      item.fail(coded(isTaken ? 'link.name-taken' : 'link.bad-name', { toolName, owner: this.#owner }))
    this.#toolNames.add(toolName)
    return isUsable
  }

  #flagOrCallback(field: Field, fallback: { unset: boolean; withheld: boolean }): boolean | string {
    if (!field.isSet) return fallback.unset
    const isFlag = !isRecord(field.value) && /^(true|false|yes|no|on|off|[01])$/i.test(field.text() ?? '')
    return (isFlag ? field.flag() : this.#callback(field)) ?? fallback.withheld
  }

  #callback(field: Field): string | undefined {
    if (!this.#permits(field)) return undefined
    const command = commandIn(field)
    if (command === undefined) field.fail(coded('link.not-a-command', { key: field.key, owner: this.#owner }))
    return command
  }

  #permits(field: Field): boolean {
    if (field.isSet && !this.#mayRun) this.withheld.push(field)
    return field.isSet && this.#mayRun
  }
}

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
  const { checkedInput } = await import('./json-schema')
  try {
    checkedInput(schema)
    return undefined
  } catch (error) {
    return messageOf(error)
  }
}
