import { z } from 'zod'
import { textBlock } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { Tool } from '../tools/tool'

const input = z.object({
  task_id: z
    .string()
    .trim()
    .min(1)
    .describe("A background command's task id, or an agent's name or agentId."),
})

export function taskStopTool({ id, session, host }: AgentRun): Tool<z.infer<typeof input>> {
  return {
    name: 'TaskStop',
    description:
      'Stops a background command, a subagent or a teammate that you started, with everything that it started in turn.',
    input,
    concurrent: false,
    async run({ task_id }) {
      const wasCommand = await session.commands.stop(id, task_id)
      return {
        content: [
          textBlock(wasCommand ? `The command ${task_id} was stopped.` : await host.stopAgent(task_id)),
        ],
      }
    },
  }
}
