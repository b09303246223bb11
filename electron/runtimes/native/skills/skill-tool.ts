import { z } from 'zod'
import { findSkill } from '#shared/definitions'
import { oneLine } from '#shared/text'
import { textBlock } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { assign } from '../delegation/assignment'
import { chooseAgent } from '../delegation/definitions'
import { isDisallowed, isWanted } from '../tool-lists'
import type { Tool } from '../tools/tool'
import { renderSkill } from './render'

const MAX_DESCRIPTION_CHARS = 1536

const input = z.object({
  skill: z.string().trim().min(1).describe("The skill's name."),
  args: z.string().optional().describe('Its arguments, as the user would type them after the name.'),
})

export function skillTool(agent: AgentRun): Tool<z.infer<typeof input>> {
  const { session, conversation, host } = agent
  const { skills } = session.profile
  const offered = skills.filter(({ modelInvocable }) => modelInvocable)
  const listing = offered.map(
    ({ name, description }) => `- ${name}: ${oneLine(description, MAX_DESCRIPTION_CHARS)}`,
  )
  return {
    name: 'Skill',
    description: `Loads a skill: instructions that the user keeps for one kind of task. When a skill fits the task, load it before you start, and follow it.\n\n${listing.join('\n') || 'No skill is open to you.'}`,
    input,
    concurrent: false,
    // By its full name, however the model wrote it.
    judgedAs: ({ skill, args }) => ({
      name: 'Skill',
      input: { skill: findSkill(skill, skills)?.name ?? skill, args },
    }),
    async run({ skill: name, args = '' }, { callId }) {
      const isUsersOwn = conversation.lastReply?.model === null
      const skill = findSkill(name, skills)
      if (!skill || !(skill.modelInvocable || isUsersOwn))
        throw new Error(
          `There is no skill "${name}" for you to load. Choose from: ${offered.map((each) => each.name).join(', ')}.`,
        )
      if (skill.fork && !isUsersOwn && !hasAgentTool(agent))
        throw new Error(`The skill ${skill.name} runs in a subagent, and you cannot start one.`)
      const definition = skill.fork ? chooseAgent(agent, skill.agent ?? 'fork') : null
      const text = await renderSkill(agent, skill, args)
      if (!skill.fork) return { content: [textBlock(text)], skill: skill.name, summary: 'loaded' }

      const { model, effort, background = true } = skill
      await host.delegate(callId, {
        ...assign(agent, definition, {
          description: `/${skill.name}`,
          task: text,
          model,
          effort,
          background,
        }),
        skill: skill.name,
      })
      return null
    },
  }
}

function hasAgentTool({ definition }: AgentRun): boolean {
  return isWanted('Agent', definition) && !isDisallowed('Agent', definition)
}
