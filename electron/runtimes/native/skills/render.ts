import { dirname } from 'node:path'
import { expandSkill } from '../../../config/expand-skill'
import type { Skill } from '../../../config/profile'
import type { AgentRun } from '../agent-run'
import { screen } from '../calls/call-hooks'
import { currentPolicy, skillRules } from '../calls/policy'
import { withCallId } from '../own-call'
import { judge } from '../../../permissions/gate'
import { runProcess } from '../../../platform/processes/run-process'
import { bashArguments } from '../../../platform/processes/shell'
import { head, PAGE_CHARS } from '../tools/text-limits'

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
