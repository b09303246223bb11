import type { Decision } from '#shared/permissions'
import type { Call } from '#shared/tool-calls'
import type { Policy } from './policy'
import { matchesCall, rulesOf } from './tool-rules'

export { isAgentHidden, isToolHidden } from './tool-rules'

export interface JudgeOptions {
  /** What the PreToolUse hooks said. */
  hook?: { verdict: 'allow' | 'ask'; reason: string }
  /** Set for an MCP tool that its server declares read-only, which plan mode may then use. */
  readOnly?: boolean
  /** Asked in auto mode about a call that would otherwise prompt. Undefined means that it failed. */
  classify?: (call: Call) => Promise<{ allow: boolean; reason: string } | undefined>
  /** May answer a prompt in the user's place, as a PermissionRequest hook does. */
  onAsk?: (decision: Extract<Decision, { decision: 'ask' }>) => Promise<Decision | undefined>
}

/** Until paths and commands are understood, whatever no rule denies by name asks. */
export async function judge(call: Call, policy: Policy, options: JudgeOptions = {}): Promise<Decision> {
  const rule = rulesOf(policy.rules, 'deny').find((rule) => matchesCall(rule, call))
  if (rule) return { decision: 'deny', cause: 'rule', reason: `${rule.text} in ${rule.source} denies this.` }
  const ask = { decision: 'ask' as const, reason: 'No rule allows this.', grants: [] }
  const answer = (await options.onAsk?.(ask)) ?? ask
  if (answer.decision !== 'ask' || policy.canPrompt) return answer
  return { decision: 'deny', cause: 'background', reason: answer.reason }
}

/** Whether a rule, such as a hook's `if`, matches the call or any part of it. */
export function ruleMatches(text: string, call: Call, policy: Policy): Promise<boolean> {
  const rules = rulesOf([{ verdict: 'deny', text, source: 'a hook', root: policy.cwd }], 'deny')
  return Promise.resolve(rules.some((rule) => matchesCall(rule, call)))
}

/** A fast test, with no I/O of its own, of whether a search must leave out an absolute path. */
export function hiddenPaths(policy: Policy): Promise<(path: string) => boolean> {
  return Promise.resolve((path) => path.startsWith(`${policy.dataFolder}/`))
}
