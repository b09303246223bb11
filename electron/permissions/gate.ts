import { coded, type Coded } from '#shared/language/coded'
import type { Decision, DenialCause } from '#shared/permissions'
import { parseRule } from '#shared/rules'
import { canonicalToolName, type Call } from '#shared/tool-calls'
import { decide, type DecideOptions } from './decide'
import { gatherFacts } from './facts'
import { PathPolicy } from './paths/path-policy'
import type { PathRule } from './paths/path-rules'
import { pathStyle } from './paths/style'
import { pathTracer } from './paths/disk'
import type { Policy } from './policy'
import { matchingRule, possibleMatch } from './restrictions'
import { setOf } from './shell/args'
import { coversTool, governingTool } from './rules'

export interface JudgeOptions extends DecideOptions {
  /** Asked in auto mode about a call that would otherwise prompt. Undefined means that it failed. */
  classify?: (call: Call) => Promise<{ allow: boolean; why: Coded } | undefined>
  /** May answer a prompt in the user's place, as a PermissionRequest hook does. */
  onAsk?: (decision: Extract<Decision, { decision: 'ask' }>) => Promise<Decision | undefined>
}

/** These need no permission, but wait for an answer or lead to a plan that does. */
const WAITS_FOR_USER = setOf('AskUserQuestion EnterPlanMode ExitPlanMode')

/** The one gate that every tool call passes. It runs nothing of the call. */
export async function judge(call: Call, policy: Policy, options: JudgeOptions = {}): Promise<Decision> {
  const { decision, needsUser } = decide(await gatherFacts(call, policy), options)
  const asksNobody = policy.mode === 'dontAsk' || policy.underDontAsk === true
  if (decision.decision === 'allow' && asksNobody && WAITS_FOR_USER.has(call.name)) {
    const why = coded('gate.dontAsk', { why: coded('gate.needsAnswer', { tool: call.name }) })
    return { decision: 'deny', cause: 'mode', why }
  }
  if (decision.decision !== 'ask') return decision
  const deny = (cause: DenialCause, why: Coded): Decision => ({
    decision: 'deny',
    cause,
    why,
    grants: decision.grants,
  })
  const verdict = policy.mode === 'auto' && !needsUser ? await options.classify?.(call) : undefined
  if (verdict?.allow) return { decision: 'allow', why: verdict.why }
  if (verdict) return deny('classifier', verdict.why)
  if (asksNobody) return deny('mode', coded('gate.dontAsk', { why: decision.why }))
  const answer = (await options.onAsk?.(decision)) ?? decision
  if (answer.decision !== 'ask' || policy.canPrompt) return answer
  return deny('background', coded('gate.background', { why: answer.why }))
}

/** Whether a rule, such as a hook's `if`, matches any part of the call, or might once its variables are known. */
export async function ruleMatches(text: string, call: Call, policy: Policy): Promise<boolean> {
  const rule = parseRule(text)
  // A hook for Edit(*.ts) expects a file tool's input, so a redirect in Bash is not its business.
  if (!rule || !coversTool({ tool: rule.tool }, canonicalToolName(call.name))) return false
  const pathRule = `${governingTool(rule.tool)}(${rule.specifier ?? ''})`
  const rules = [text, pathRule].map(
    (each) => ({ verdict: 'ask', text: each, source: 'a hook', root: policy.cwd }) as const,
  )
  const facts = await gatherFacts(call, { ...policy, rules })
  return matchingRule('ask', facts) !== undefined || possibleMatch(facts) !== undefined
}

/** A fast test, with no I/O of its own, of whether a search must leave out a file, by its absolute path. */
export async function hiddenPaths(policy: Policy, readFrom?: string): Promise<(path: string) => boolean> {
  const paths = await PathPolicy.resolve(policy, pathTracer())
  // A search that reads files from there has asked only under the rules that match that place itself.
  const root = readFrom && pathStyle.fromNative(readFrom)
  const isUnasked = (rule: PathRule): boolean =>
    !!root && !paths.aliasesOf(root).some((alias) => rule.matches(alias, true))
  const rules = [...paths.rulesFor('deny', 'read'), ...paths.rulesFor('ask', 'read').filter(isUnasked)]
  return (native) => {
    const path = pathStyle.fromNative(native)
    return (
      (paths.isData(path) && !paths.isAgentsOwn(path, 'read')) ||
      rules.some((rule) => rule.matches(path, false))
    )
  }
}
