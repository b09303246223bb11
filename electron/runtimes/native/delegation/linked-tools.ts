import { z } from 'zod'
import type { AgentTool, Definition, Handoff, Link } from '#shared/definitions'
import { codedOf, invalid, messageOf } from '#shared/errors'
import { coded, word, type Coded } from '#shared/language/coded'
import { MAX_DEPTH } from '#shared/sessions'
import { oneLine } from '#shared/text'
import type { Call } from '#shared/tool-calls'
import { notice, summarised, textResult } from '#shared/transcript'
import { isAgentHidden } from '../../../permissions/rules'
import type { Outcome } from '../../host'
import type { AgentRun } from '../agent-run'
import { decideFlag, runCallback, textFrom } from '../hooks/callbacks'
import type { Hooks } from '../hooks/hooks'
import { unavailableTool, type Tool } from '../tools/tool'
import { assign, asTeammate, childModel, knownModelOf, withTeamTools } from './assignment'
import { lookUpDefinition } from './definitions'
import { historyFor } from './handoff-history'

/** A handoff or an agent tool whose target and schema are valid. */
interface Linked<Options extends Link> {
  options: Options
  target: Definition
  /** Where it is defined, for error messages. */
  origin: Coded
  /** Undefined where the definition gives no schema. */
  input: Pick<Tool<Record<string, unknown>>, 'input' | 'inputSchema'> | undefined
}

/** The tools that a definition's `handoffs` and `agentTools` make. A disabled or faulty one is hidden. */
export function linkedTools(run: AgentRun, endRun: (outcome: Outcome) => void): Promise<Tool[]> {
  const { definition, session, depth } = run
  if (!definition?.handoffs && !definition?.agentTools) return Promise.resolve([])
  // If its project is no longer trusted, the current profile has the definition without its callbacks.
  const { handoffs = [], agentTools = [] } =
    session.ifTrusted(definition) ?? lookUpDefinition(definition.name, session.profile.definitions) ?? {}
  const owner = `${definition.name} (${definition.path ?? '--agents'})`
  return Promise.all([
    ...handoffs.map((options) =>
      link(run, options, coded('link.handoff', { agent: options.agent, owner }), (linked) =>
        handoffTool(run, linked, endRun),
      ),
    ),
    ...(depth < MAX_DEPTH ? agentTools : []).map((options) =>
      link(run, options, coded('link.tool', { name: options.toolName, owner }), (linked) =>
        agentAsTool(run, linked),
      ),
    ),
  ])
}

async function link<Options extends Link>(
  run: AgentRun,
  options: Options,
  origin: Coded,
  make: (linked: Linked<Options>) => Tool,
): Promise<Tool> {
  const { definitions, rules } = run.session.profile
  try {
    const target = lookUpDefinition(options.agent, definitions)
    if (!target) throw invalid('link.noAgent', { agent: options.agent, origin })
    const input = options.schema && (await compileSchema(options.schema, origin))
    const where = { option: 'enabled', origin }
    const isEnabled = await decideFlag(run.hooks, options.enabled, where, { agent: target.name })
    if (!isEnabled) return unavailableTool(options.toolName, `The tool ${options.toolName} is disabled.`)
    const judgedAs = (): Call => ({ name: 'Agent', input: { subagent_type: target.name } })
    return {
      ...make({ options, target, origin, input }),
      judgedAs,
      hidden: isAgentHidden(target.name, rules),
    }
  } catch (error) {
    run.signal.throwIfAborted()
    await run.session.host.note(run.id, notice('error', codedOf(error)))
    return unavailableTool(options.toolName, messageOf(error))
  }
}

async function compileSchema(schema: Record<string, unknown>, origin: Coded): Promise<Linked<Link>['input']> {
  const { checkedInput } = await import('../../../config/json-schema')
  try {
    return checkedInput(schema)
  } catch (error) {
    throw invalid('link.badSchema', { origin, cause: codedOf(error) })
  }
}

type Input = Record<string, unknown>

const plainInput = z.object({
  input: z.string().trim().min(1).describe('All that the agent needs: it sees nothing else.'),
})

/** An agent that is called like any tool. The caller keeps control, and gets only its final output. */
function agentAsTool(run: AgentRun, linked: Linked<AgentTool>): Tool<Input> {
  const { options, target, origin, input } = linked
  const { toolName, keepHistory, model, effort } = options
  return {
    name: toolName,
    description: options.toolDescription ?? target.description,
    input: plainInput,
    ...input,
    // Calls that continue one conversation take turns.
    concurrent: !keepHistory,
    delegates: true,
    async needsApproval(given) {
      const where = { option: 'needsApproval', origin }
      const needs = await decideFlag(run.hooks, options.needsApproval, where, { input: given })
      return needs ? coded('verdict.needsApproval', { tool: origin }) : undefined
    },
    async run(given, { callId }) {
      const task = await taskFrom(run.hooks, linked, given)
      const description = oneLine(`${toolName}: ${task}`, 80)
      const assignment = assign(run, withOverrides(linked), { description, task, model, effort })
      await run.host.delegate(callId, {
        ...assignment,
        kind: 'tool',
        background: false,
        // After a handoff, the same tool name may stand for another agent.
        thread: keepHistory ? `${toolName} ${target.name}` : undefined,
      })
      return null
    },
  }
}

async function taskFrom(hooks: Hooks, { options, origin }: Linked<AgentTool>, input: Input): Promise<string> {
  const { inputBuilder, includeInputSchema, schema } = options
  const callback = inputBuilder && { command: inputBuilder, option: 'inputBuilder', origin }
  if (callback) return textFrom(hooks, callback, 'input', { input, schema })
  if (!schema) return String(input.input)
  const task = JSON.stringify(input, null, 2)
  return includeInputSchema
    ? `${task}\n\nThat input follows this JSON Schema:\n${JSON.stringify(schema, null, 2)}`
    : task
}

function withOverrides({ options, target }: Linked<AgentTool>): Definition {
  const { maxTurns = target.maxTurns, hooks = [], outputExtractor } = options
  return { ...target, maxTurns, outputExtractor, hooks: [...(target.hooks ?? []), ...hooks] }
}

/** Agents that keep passing the conversation round would otherwise spend money for ever. */
const MAX_HANDOFFS_PER_TURN = 10

function handoffTool(
  run: AgentRun,
  { options, target, origin, input }: Linked<Handoff>,
  endRun: (outcome: Outcome) => void,
): Tool<Record<string, unknown>> {
  return {
    name: options.toolName,
    description:
      options.toolDescription ??
      `Hands this conversation over to ${target.name}, for good. ${target.description}`,
    input: z.object({}),
    ...input,
    concurrent: false,
    handsOff: true,
    async run(given, { callId }) {
      const { host, conversation, definition, kind } = run
      if (kind === 'fork')
        throw new Error('A fork cannot hand the conversation over. Say in your report who should take it.')
      if (conversation.turn.handoffs >= MAX_HANDOFFS_PER_TURN) {
        const why = coded('failure.handoffs', { count: MAX_HANDOFFS_PER_TURN, origin })
        endRun({ phase: 'failed', why })
        throw new Error(word(why))
      }
      const names = { from: definition?.name ?? 'lead', to: target.name }
      const payload = { from_agent: names.from, to_agent: names.to, input: given }
      const note = `The conversation has passed from ${names.from} to ${names.to}. You are ${names.to} now: carry on from here.`
      const result = {
        ...textResult(callId, 'ok', note),
        ...summarised(coded('summary.handoff', { name: names.to })),
      }

      await conversation.read(await host.catchUp(conversation.lastSeq))
      const whole = [...conversation.history, result]
      const history = await historyFor(run.hooks, { options, origin }, whole, { note, payload })
      if (options.onHandoff)
        await runCallback(run.hooks, { command: options.onHandoff, option: 'onHandoff', origin }, payload)
      const model = run.depth > 0 ? childModel(run, target).id : knownModelOf(target, run)
      await host.handOff({ definition: await successor(run, target), model }, [
        result,
        { kind: 'handoff', ...names, history },
      ])
      endRun({ phase: 'handed-off', result: '' })
      return null
    },
  }
}

/** The target keeps the role of the agent that it replaces: a teammate, a team's lead, or a caller's tool. */
async function successor({ kind, definition, host }: AgentRun, target: Definition): Promise<Definition> {
  if (kind === 'teammate') return asTeammate(target)
  const leadsTeam = kind === 'lead' && (await host.readBoard()).members.length > 1
  return {
    ...(leadsTeam ? withTeamTools(target) : target),
    oneShot: definition?.oneShot,
    outputExtractor: definition?.outputExtractor,
  }
}
