import { z } from 'zod'
import { textBlock } from '#shared/transcript'
import type { NativeHost } from '../../native-host'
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

export function askUserQuestionTool(host: Pick<NativeHost, 'consult'>): Tool<z.infer<typeof input>> {
  return {
    name: 'AskUserQuestion',
    description:
      'Asks the user up to four questions and waits for the answers, which may take long. Use it for a decision that is theirs and that you cannot settle by reading. Put the option that you recommend first; they can always answer in their own words.',
    input,
    concurrent: false,
    async run({ questions }, { callId }) {
      await host.consult(callId, { type: 'question', input: { questions } })
      return null
    },
  }
}

export function enterPlanModeTool(host: Pick<NativeHost, 'enterPlanMode'>): Tool {
  return {
    name: 'EnterPlanMode',
    description:
      'Switches to plan mode, in which you can only read until the user approves a plan. Use it before a large change that could reasonably go several ways.',
    input: z.object({}),
    concurrent: false,
    async run() {
      await host.enterPlanMode()
      return { content: [textBlock('You are now in plan mode.')] }
    },
  }
}

const planInput = z.object({ plan: z.string().trim().min(1).describe('The whole plan, in Markdown.') })

export function exitPlanModeTool(
  host: Pick<NativeHost, 'consult' | 'permissionState'>,
): Tool<z.infer<typeof planInput>> {
  return {
    name: 'ExitPlanMode',
    description:
      'In plan mode, shows the user your plan and waits for their word. Approval ends plan mode. Give the approach, the files to change and how you will verify the result.',
    input: planInput,
    concurrent: false,
    async run({ plan }, { callId }) {
      const { mode } = await host.permissionState(callId)
      if (mode !== 'plan')
        throw new Error('You are not in plan mode, so there is nothing to approve. Go ahead.')
      await host.consult(callId, { type: 'plan', input: { plan } })
      return null
    },
  }
}
