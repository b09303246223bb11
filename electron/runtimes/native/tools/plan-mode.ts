import { z } from 'zod'
import { textBlock } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { notify } from '../calls/call-hooks'
import type { Tool } from './tool'

export function enterPlanModeTool({ host }: AgentRun): Tool {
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

const input = z.object({ plan: z.string().trim().min(1).describe('The whole plan, in Markdown.') })

export function exitPlanModeTool(agent: AgentRun): Tool<z.infer<typeof input>> {
  const { host } = agent
  return {
    name: 'ExitPlanMode',
    description:
      'In plan mode, shows the user your plan and waits for their word. Approval ends plan mode. Give the approach, the files to change and how you will verify the result.',
    input,
    concurrent: false,
    async run({ plan }, { callId }) {
      const { mode } = await host.permissionState(callId)
      if (mode !== 'plan')
        throw new Error('You are not in plan mode, so there is nothing to approve. Go ahead.')
      await host.consult(callId, 'plan', { plan })
      notify(agent, 'permission_prompt', 'An agent has a plan for you to approve')
      return null
    },
  }
}
