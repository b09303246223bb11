import { z } from 'zod'
import type { AgentRun } from '../agent-run'
import type { Tool } from '../tools/tool'

const MAX_MESSAGE_CHARS = 100_000

const input = z.object({
  to: z.string().trim().min(1).describe('A name or an agentId. The lead is "lead".'),
  message: z.string().trim().min(1).max(MAX_MESSAGE_CHARS),
  summary: z.string().optional().describe('A few words on it, for the user.'),
})

export function sendMessageTool({ host }: AgentRun): Tool<z.infer<typeof input>> {
  return {
    name: 'SendMessage',
    description:
      'Sends a message to one agent of this session. One that is working reads it between tool calls; one that has finished or is idle resumes with its whole history, which is cheaper than briefing a new one. It returns at once, and any answer reaches you as a message. Other agents see none of your text unless you send it.',
    input,
    concurrent: false,
    atomic: true,
    async run({ to, message }, { callId }) {
      await host.sendMessage(callId, to, message)
      return null
    },
  }
}
