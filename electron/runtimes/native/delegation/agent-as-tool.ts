import { z } from 'zod'
import type { AgentTool, Definition } from '#shared/definitions'
import { oneLine } from '#shared/text'
import type { AgentRun } from '../agent-run'
import type { Tool } from '../tools/tool'
import { assign } from './assignment'
import { decideFlag, textFrom } from './callback'
import type { Linked } from './linked-tools'

type Input = Record<string, unknown>

const plainInput = z.object({
  input: z.string().trim().min(1).describe('All that the agent needs: it sees nothing else.'),
})

/** An agent that is called like any tool. The caller keeps control, and gets only its final output. */
export function agentAsTool(agent: AgentRun, linked: Linked<AgentTool>): Tool<Input> {
  const { options, target, origin, input } = linked
  const { toolName, keepHistory } = options
  return {
    name: toolName,
    description: options.toolDescription ?? target.description,
    input: plainInput,
    ...input,
    // Calls that continue one conversation take turns.
    concurrent: !keepHistory,
    delegates: true,
    async needsApproval(given) {
      const needs = await decideFlag(
        agent,
        options.needsApproval,
        { option: 'needsApproval', origin },
        { input: given },
      )
      return needs ? `Each call of ${origin} needs your approval.` : undefined
    },
    async run(given, { callId }) {
      const task = await taskFrom(agent, linked, given)
      const wishes = {
        description: oneLine(`${toolName}: ${task}`, 80),
        task,
        model: options.model,
        effort: options.effort,
      }
      const assignment = assign(agent, tailored(linked), wishes)
      await agent.host.delegate(callId, {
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

async function taskFrom(
  agent: AgentRun,
  { options, origin }: Linked<AgentTool>,
  input: Input,
): Promise<string> {
  const { inputBuilder, includeInputSchema, schema } = options
  if (inputBuilder)
    return textFrom(agent, { command: inputBuilder, option: 'inputBuilder', origin }, 'input', {
      input,
      schema,
    })
  if (!schema) return String(input.input)
  const task = JSON.stringify(input, null, 2)
  return includeInputSchema
    ? `${task}\n\nThat input follows this JSON Schema:\n${JSON.stringify(schema, null, 2)}`
    : task
}

function tailored({ options, target }: Linked<AgentTool>): Definition {
  const { maxTurns = target.maxTurns, hooks = [], outputExtractor } = options
  return { ...target, maxTurns, outputExtractor, hooks: [...(target.hooks ?? []), ...hooks] }
}
