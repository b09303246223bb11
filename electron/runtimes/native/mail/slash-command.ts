import { parseCommand } from '#shared/composer'
import { findSkill } from '#shared/definitions'
import type { Call } from '#shared/tool-calls'
import { notice, textBlock, textOf, type MessageEntry } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import { renderSkill } from '../skills/render'

/**
 * Turns `/name arguments` into that skill's instructions, or into a call for one that runs in a subagent.
 * Anything else that starts with a slash, such as a path, is left as the message that it is.
 */
export async function expandCommand(
  agent: AgentRun,
  message: MessageEntry,
): Promise<{ message: MessageEntry; call?: Call }> {
  const typed = textOf(message.content)
  const [, name = '', args = ''] = /^\s*\/(\S+)\s*([^]*)$/.exec(typed) ?? []
  const skill = findSkill(name, agent.session.profile.skills)
  if (!skill) {
    if (parseCommand(typed))
      await agent.session.note(
        agent.id,
        notice('info', `There is no skill or command /${name}, so this goes to the model as it is.`),
      )
    return { message }
  }
  if (!skill.userInvocable)
    throw new Error(`Only an agent can use the skill ${skill.name} (user-invocable: false in ${skill.path}).`)
  if (skill.fork) return { message, call: { name: 'Skill', input: { skill: skill.name, args } } }
  const text = `The user ran /${skill.name}, which says:\n\n${await renderSkill(agent, skill, args)}`
  return { message: { ...message, content: [textBlock(text)], display: typed, skill: skill.name } }
}
