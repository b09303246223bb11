import { dirname } from 'node:path'
import { z } from 'zod'
import { findSkill } from '#shared/definitions'
import { head, oneLine } from '#shared/text'
import { textBlock } from '#shared/transcript'
import { expandSkill } from '../../config/expand-skill'
import type { Skill } from '../../config/profile'
import { judge } from '../../permissions/gate'
import { runProcess } from '../../platform/processes/run-process'
import { bashArguments } from '../../platform/processes/shell'
import type { AgentRun } from './agent-run'
import { screen } from './calls/call-hooks'
import { currentPolicy, skillRules } from './calls/policy'
import { assign } from './delegation/assignment'
import { chooseAgent, isDisallowed, isWanted } from './delegation/definitions'
import { withCallId } from './own-call'
import { PAGE_CHARS } from './tools/output-limits'
import type { Tool } from './tools/tool'

const COMMAND_TIMEOUT_MS = 120_000

/** A skill's instructions, with its arguments filled in and its inline commands replaced by their output. */
export async function renderSkill(agent: AgentRun, skill: Skill, args: string): Promise<string> {
  let text = ''
  for (const part of expandSkill(skill, args, { sessionId: agent.session.facts.id })) {
    text += 'text' in part ? part.text : await outputOf(agent, skill, part.command)
  }
  return `${text.trim()}\n\n(This skill's files are in ${dirname(skill.path)}.)`
}

/** The user trusts the skill, so its command needs no allow rule. It still yields to other rules and to hooks. */
async function outputOf(agent: AgentRun, skill: Skill, command: string): Promise<string> {
  const { session, cwd, signal } = agent
  const policy = await currentPolicy(agent)
  const rules = [...policy.rules, ...skillRules(skill, session.profile.projectRoot)]
  const { call, refusal, permission } = await screen(
    agent,
    'PreToolUse',
    withCallId({ name: 'Bash', input: { command } }),
  )
  const hook = permission ?? { verdict: 'allow', reason: `The skill ${skill.name} runs it.` }
  const { decision, reason } = await judge(call, { ...policy, rules }, { hook })
  if (refusal !== undefined || decision !== 'allow') {
    const text = `The skill's command \`${command}\` was not run. ${refusal ?? reason}`
    await session.note(agent.id, { kind: 'notice', level: 'warning', text })
    return `[${text}]`
  }
  const env = session.envOf(agent.id)
  const { outcome, exitCode, stdout } = await runProcess('bash', bashArguments(String(call.input.command)), {
    cwd,
    env,
    signal,
    timeoutMs: COMMAND_TIMEOUT_MS,
  })
  const output = head(stdout.trimEnd(), PAGE_CHARS)
  return exitCode === 0
    ? output
    : `[\`${command}\` ${outcome === 'exited' ? `exited with code ${exitCode}` : 'was cut short'}: ${output}]`
}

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
