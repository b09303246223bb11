import { z } from 'zod'
import type { Definition, Handoff } from '#shared/definitions'
import { textResult } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { catchUp } from '../catch-up'
import type { Tool } from '../tools/tool'
import { asTeammate, withTeamTools } from './assignment'
import { runCallback } from './callback'
import { childModel, knownModelOf } from './child-model'
import { historyFor } from './handoff-history'
import type { Linked } from './linked-tools'

/** Agents that keep passing the conversation round would otherwise spend money for ever. */
const MAX_HANDOFFS_PER_TURN = 10

export function handoffTool(
  agent: AgentRun,
  { options, target, origin, input }: Linked<Handoff>,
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
      const { host, conversation, definition, kind } = agent
      if (kind === 'fork')
        throw new Error('A fork cannot hand the conversation over. Say in your report who should take it.')
      if (conversation.turn.handoffs >= MAX_HANDOFFS_PER_TURN) {
        const result = `The conversation was handed over ${MAX_HANDOFFS_PER_TURN} times without an answer, so ${origin} was refused. Send a message to go on.`
        agent.ending = { phase: 'failed', result }
        throw new Error(result)
      }
      const names = { from: definition?.name ?? 'lead', to: target.name }
      const payload = { from_agent: names.from, to_agent: names.to, input: given }
      const note = `The conversation has passed from ${names.from} to ${names.to}. You are ${names.to} now: carry on from here.`
      const result = { ...textResult(callId, 'ok', note), summary: `to ${names.to}` }

      await catchUp(agent)
      const history = await historyFor(agent, { options, origin }, [...conversation.history, result], {
        note,
        payload,
      })
      if (options.onHandoff)
        await runCallback(agent, { command: options.onHandoff, option: 'onHandoff', origin }, payload)
      const model = agent.depth > 0 ? childModel(agent, target).id : knownModelOf(target, agent)
      await host.handOff({ definition: await successor(agent, target), model }, [
        result,
        { kind: 'handoff', ...names, history },
      ])
      agent.ending = { phase: 'handed-off', result: '' }
      return null
    },
  }
}

/** The target, with what belongs to the place that it takes: in a team, or as a caller's tool. */
async function successor({ kind, definition, host }: AgentRun, target: Definition): Promise<Definition> {
  if (kind === 'teammate') return asTeammate(target)
  const leadsTeam = kind === 'lead' && (await host.readBoard()).members.length > 1
  return {
    ...(leadsTeam ? withTeamTools(target) : target),
    oneShot: definition?.oneShot,
    outputExtractor: definition?.outputExtractor,
  }
}
