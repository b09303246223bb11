import { coded, type Coded, type Value } from '#shared/language/coded'
import { commandRules, matchedText, matchesCall, partInDoubt, rulesOf, type GateRule } from './rules'
import type { CallFacts, Target } from './facts'
import type { PathRule } from './paths/path-rules'
import { actionOn, pathName, quoted, ruleName } from './wording'

type Restriction = 'deny' | 'ask'

/** The first rule of this verdict that matches the call or any part of it, and what it matches. */
export function matchingRule(
  verdict: Restriction,
  facts: CallFacts,
): { rule: GateRule; subject: Value } | undefined {
  const { call, script, targets, paths } = facts
  const rules = rulesOf(paths.policy.rules, verdict)
  const whole = rules.find((rule) => matchesCall(rule, call))
  if (whole) return { rule: whole, subject: coded('act.call', { tool: call.name }) }
  for (const rule of commandRules(rules)) {
    const text = script && matchedText(rule, script)
    if (text !== undefined) return { rule, subject: quoted(text) }
  }
  for (const target of targets) {
    const rule = target.foundIn === undefined ? ruleFor(verdict, target, facts) : undefined
    if (rule) return { rule, subject: actionOn(target.action, target.written, paths.policy) }
  }
  return undefined
}

function ruleFor(
  verdict: Restriction,
  { action, names, isFolder }: Target,
  { paths }: CallFacts,
): PathRule | undefined {
  return paths.rulesFor(verdict, action).find((rule) => names.some((name) => rule.matches(name, isFolder)))
}

/** Why a deny or ask rule might match once the command runs, although none matches its text. */
export function possibleMatch(facts: CallFacts, { isSandboxed = false } = {}): Coded | undefined {
  if (facts.script?.unfinished) return coded('gate.tooLarge')
  return possibleMatchOf('deny', facts, isSandboxed) ?? possibleMatchOf('ask', facts, false)
}

/** With `hidesFiles`, the sandbox keeps a command from reading what the rules name, but not from git's copy of it. */
function possibleMatchOf(verdict: Restriction, facts: CallFacts, hidesFiles: boolean): Coded | undefined {
  const { script, targets, paths } = facts
  const { policy } = paths
  if (!script) return undefined
  const rules = commandRules(rulesOf(policy.rules, verdict))
  const onPaths = [...paths.rulesFor(verdict, 'read'), ...paths.rulesFor(verdict, 'write')]
  const anyRule =
    rules[0] ?? onPaths.find(({ tool, specifier }) => !hidesFiles || tool !== 'Read' || !specifier)
  const naming = (rule: GateRule): Record<'verdict' | 'rule', Coded> => ({
    verdict: coded(`verdict.${verdict}`),
    rule: ruleName(rule),
  })
  if (script.doubt && anyRule) return coded('gate.cannotCheck', { ...naming(anyRule), why: script.doubt })
  for (const rule of rules) {
    const part = partInDoubt(rule, script)
    if (part) return coded('gate.mayMatch', { ...naming(rule), command: quoted(part.source) })
  }
  for (const target of targets) {
    const { action, foundIn, git, uncertain } = target
    if (hidesFiles && action === 'read' && !git) continue
    const path = pathName(target.written, policy)
    const rule = foundIn === undefined ? undefined : ruleFor(verdict, target, facts)
    if (rule && git) return coded('gate.gitMayPrint', { ...naming(rule), path })
    if (rule && foundIn !== undefined)
      return coded('gate.reaches', { ...naming(rule), path, folder: pathName(foundIn, policy) })
    const tool = action === 'write' ? 'Edit' : 'Read'
    const atRisk =
      uncertain && (action === 'read' || action === 'write') ? paths.rulesFor(verdict, action) : []
    const guard = atRisk.find((each) => each.tool === tool)
    if (guard && git) return coded('gate.gitUnknown', naming(guard))
    if (guard) return coded('gate.pathUnknown', { ...naming(guard), path })
  }
  return undefined
}
