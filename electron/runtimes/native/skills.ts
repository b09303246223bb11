import { dirname } from 'node:path'
import { z } from 'zod'
import { findSkill } from '#shared/definitions'
import { coded, word } from '#shared/language/coded'
import { head, oneLine } from '#shared/text'
import { notice, textBlock } from '#shared/transcript'
import { expandSkill } from '../../config/expand-skill'
import type { Skill } from '../../config/profile'
import { judge } from '../../permissions/gate'
import type { AgentRun } from './agent-run'
import { hooksBeforeCall } from './calls/call-hooks'
import { placementOf, runCommand } from './calls/containment'
import { currentPolicy, skillRules } from './calls/policy'
import { assign } from './delegation/assignment'
import { startableBy, chooseAgent, isDisallowed, isWanted } from './delegation/definitions'
import { withCallId, type Tool } from './tools/tool'
import { PAGE_CHARS } from './tools/output-limits'

const COMMAND_TIMEOUT_MS = 120_000
const MAX_DESCRIPTION_CHARS = 1536

/** A skill's instructions, with its arguments filled in and its inline commands replaced by their output. */
export async function renderSkill(run: AgentRun, skill: Skill, args: string): Promise<string> {
  let text = ''
  for (const part of expandSkill(skill, args, run.session.context.id)) {
    text += 'text' in part ? part.text : await outputOf(run, skill, part.command)
  }
  return `${text.trim()}\n\n(This skill's files are in ${dirname(skill.path)}.)`
}

/** The user trusts the skill, so its command needs no allow rule. Deny rules, ask rules and hooks still apply. */
async function outputOf(run: AgentRun, skill: Skill, command: string): Promise<string> {
  const { session, cwd, signal } = run
  const policy = await currentPolicy(run)
  const rules = [...policy.rules, ...skillRules(skill, session.profile.projectRoot)]
  const { call, refusal, permission } = await hooksBeforeCall(
    run,
    'PreToolUse',
    withCallId({ name: 'Bash', input: { command } }),
  )
  const hook = permission ?? { verdict: 'allow', why: coded('verdict.skill', { name: skill.name }) }
  const { decision, why } = await judge(call, { ...policy, rules }, { hook })
  if (refusal !== undefined || decision !== 'allow') {
    const skipped = coded('skill.commandNotRun', { command, why: refusal ?? why })
    await session.host.note(run.id, notice('warning', skipped))
    return `[${word(skipped)}]`
  }
  const env = session.envOf(run.id)
  const { profile } = session
  const request = { agentId: run.id, command: String(call.input.command), policy, profile }
  const sandbox =
    placementOf(call, profile, policy) === 'inside' ? (await session.sandbox()).for(request) : undefined
  const { outcome, exitCode, stdout } = await runCommand(request.command, sandbox, {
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

const input = z.object({
  skill: z.string().trim().min(1).describe("The skill's name."),
  args: z.string().optional().describe('Its arguments, as the user would type them after the name.'),
})

export function skillTool(run: AgentRun): Tool<z.infer<typeof input>> {
  const { session, conversation, host } = run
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
    // Rules see its full name, however the model wrote it.
    judgedAs: ({ skill, args }) => ({
      name: 'Skill',
      input: { skill: findSkill(skill, skills)?.name ?? skill, args },
    }),
    async run({ skill: name, args = '' }, { callId }) {
      const isCalledByUser = conversation.lastReply?.model === null
      const skill = findSkill(name, skills)
      if (!skill || !(skill.modelInvocable || isCalledByUser))
        throw new Error(
          `There is no skill "${name}" for you to load. Choose from: ${offered.map((each) => each.name).join(', ')}.`,
        )
      const hasAgentTool = isWanted('Agent', run.definition) && !isDisallowed('Agent', run.definition)
      if (skill.fork && !isCalledByUser && !hasAgentTool)
        throw new Error(`The skill ${skill.name} runs in a subagent, and you cannot start one.`)
      const definition = skill.fork
        ? chooseAgent(skill.agent ?? 'fork', startableBy(run, session.profile))
        : null
      const text = await renderSkill(run, skill, args)
      if (!skill.fork)
        return { content: [textBlock(text)], skill: skill.name, summary: coded('summary.loaded') }

      const { model, effort, background = true } = skill
      const options = { description: `/${skill.name}`, task: text, model, effort, background }
      await host.delegate(callId, { ...assign(run, definition, options), skill: skill.name })
      return null
    },
  }
}
