import { z } from 'zod'
import type { AgentRun } from '../agent-run'
import { notify } from '../calls/call-hooks'
import type { Tool } from './tool'

const option = z.object({
  label: z.string().min(1).describe('A few words.'),
  description: z.string().describe('What choosing it would mean.'),
})

const question = z.object({
  question: z.string().min(1),
  header: z.string().describe('A label of up to 12 characters.'),
  options: z.array(option).min(2).max(4),
  multiSelect: z.boolean().optional(),
})

const input = z.object({ questions: z.array(question).min(1).max(4) })

export function askUserQuestionTool(agent: AgentRun): Tool<z.infer<typeof input>> {
  return {
    name: 'AskUserQuestion',
    description:
      'Asks the user up to four questions and waits for the answers, which may take long. Use it for a decision that is theirs and that you cannot settle by reading. Put the option that you recommend first; they can always answer in their own words.',
    input,
    concurrent: false,
    async run({ questions }, { callId }) {
      await agent.host.consult(callId, 'question', { questions })
      notify(agent, 'elicitation_dialog', 'An agent has a question for you')
      return null
    },
  }
}
