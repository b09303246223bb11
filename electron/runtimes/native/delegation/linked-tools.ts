import type { Definition, Link } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import { MAX_DEPTH } from '#shared/sessions'
import type { Call } from '#shared/tool-calls'
import { notice } from '#shared/transcript'
import { trustedDefinition, type AgentRun } from '../agent-run'
import { isAgentHidden } from '../../../permissions/gate'
import { unusable, type Tool } from '../tools/tool'
import { agentAsTool } from './agent-as-tool'
import { decideFlag } from './callback'
import { lookUpDefinition } from './definitions'
import { handoffTool } from './handoff-tool'

/** A handoff or an agent tool whose target and schema have been found good. */
export interface Linked<Options extends Link> {
  options: Options
  target: Definition
  /** Names it and its definition, for errors. */
  origin: string
  /** Undefined where the definition gives no schema. */
  input: Pick<Tool<Record<string, unknown>>, 'input' | 'inputSchema'> | undefined
}

/** The tools that a definition's `handoffs` and `agentTools` make. A disabled or faulty one is hidden. */
export function linkedTools(agent: AgentRun): Promise<Tool[]> {
  const { definition, session, depth } = agent
  if (!definition?.handoffs && !definition?.agentTools) return Promise.resolve([])
  // Reading it afresh drops the callbacks of a project that is no longer trusted.
  const { handoffs = [], agentTools = [] } =
    trustedDefinition(definition, session) ??
    lookUpDefinition(definition.name, session.profile.definitions) ??
    {}
  const owner = `${definition.name} (${definition.path ?? '--agents'})`
  return Promise.all([
    ...handoffs.map((options) =>
      link(agent, options, `the handoff to ${options.agent} in ${owner}`, handoffTool),
    ),
    ...(depth < MAX_DEPTH ? agentTools : []).map((options) =>
      link(agent, options, `the agent tool ${options.toolName} in ${owner}`, agentAsTool),
    ),
  ])
}

async function link<Options extends Link>(
  agent: AgentRun,
  options: Options,
  origin: string,
  make: (agent: AgentRun, linked: Linked<Options>) => Tool,
): Promise<Tool> {
  const { definitions, rules } = agent.session.profile
  try {
    const target = lookUpDefinition(options.agent, definitions)
    if (!target) throw new Error(`There is no agent named "${options.agent}" for ${origin}.`)
    const input = options.schema && (await checkerOf(options.schema, origin))
    if (!(await decideFlag(agent, options.enabled, { option: 'enabled', origin }, { agent: target.name }))) {
      return unusable(options.toolName, `The tool ${options.toolName} is disabled.`)
    }
    const judgedAs = (): Call => ({ name: 'Agent', input: { subagent_type: target.name } })
    return {
      ...make(agent, { options, target, origin, input }),
      judgedAs,
      hidden: isAgentHidden(target.name, rules),
    }
  } catch (error) {
    agent.signal.throwIfAborted()
    await agent.session.note(agent.id, notice('error', messageOf(error)))
    return unusable(options.toolName, messageOf(error))
  }
}

async function checkerOf(schema: Record<string, unknown>, origin: string): Promise<Linked<Link>['input']> {
  const { checkedInput } = await import('../../../config/json-schema/checked-input')
  try {
    return checkedInput(schema)
  } catch (error) {
    throw new Error(`The schema of ${origin} is invalid: ${messageOf(error)}.`, { cause: error })
  }
}
