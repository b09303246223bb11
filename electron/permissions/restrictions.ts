import { commandRules, matchedText, partInDoubt } from './command-rules'
import type { CallFacts, Target } from './facts'
import type { PathRule } from './paths/path-rules'
import { matchesCall, rulesOf, type GateRule } from './tool-rules'
import { doing, pathName, quoted, ruleName } from './wording'

type Restriction = 'deny' | 'ask'

/** The first rule of this verdict that matches the call or any part of it, and what it matches. */
export function firingRule(
  verdict: Restriction,
  facts: CallFacts,
): { rule: GateRule; subject: string } | undefined {
  const { call, script, targets, places } = facts
  const rules = rulesOf(places.policy.rules, verdict)
  const whole = rules.find((rule) => matchesCall(rule, call))
  if (whole) return { rule: whole, subject: `this ${call.name} call` }
  for (const rule of commandRules(rules)) {
    const text = script && matchedText(rule, script)
    if (text !== undefined) return { rule, subject: quoted(text) }
  }
  for (const target of targets) {
    const rule = target.foundIn === undefined ? ruleFor(verdict, target, facts) : undefined
    if (rule) return { rule, subject: doing(target.action, target.written, places.policy) }
  }
  return undefined
}

function ruleFor(
  verdict: Restriction,
  { action, names, isFolder }: Target,
  { places }: CallFacts,
): PathRule | undefined {
  return places.rulesFor(verdict, action).find((rule) => names.some((name) => rule.matches(name, isFolder)))
}

/** Why a deny or ask rule may apply although none plainly does. */
export function doubtAboutRules(facts: CallFacts): string | undefined {
  if (facts.script?.unfinished) return 'The command is too large to check.'
  return doubtAbout('deny', facts) ?? doubtAbout('ask', facts)
}

function doubtAbout(verdict: Restriction, facts: CallFacts): string | undefined {
  const { script, targets, places } = facts
  const { policy } = places
  if (!script) return undefined
  const rules = commandRules(rulesOf(policy.rules, verdict))
  const anyRule = rules[0] ?? places.rulesFor(verdict, 'read')[0] ?? places.rulesFor(verdict, 'write')[0]
  if (script.doubt !== undefined && anyRule) {
    return `The command cannot be checked against ${verdict} rules such as ${ruleName(anyRule)}: ${script.doubt}.`
  }
  for (const rule of rules) {
    const part = partInDoubt(rule, script)
    if (part) return `${quoted(part.source)} may turn out to match the ${verdict} rule ${ruleName(rule)}.`
  }
  for (const target of targets) {
    const { action, foundIn, git, uncertain, written } = target
    const rule = foundIn === undefined ? undefined : ruleFor(verdict, target, facts)
    if (rule && git) {
      return `Git may print ${pathName(written, policy)}, which is under the ${verdict} rule ${ruleName(rule)}. Naming other paths after -- leaves it out.`
    }
    if (rule && foundIn !== undefined) {
      return `Going through ${pathName(foundIn, policy)} reaches ${pathName(written, policy)}, which is under the ${verdict} rule ${ruleName(rule)}.`
    }
    const tool = action === 'write' ? 'Edit' : 'Read'
    const atRisk =
      uncertain && (action === 'read' || action === 'write') ? places.rulesFor(verdict, action) : []
    const guard = atRisk.find((each) => each.tool === tool)
    if (guard && git) {
      return `Which files git would print could not be found out, so the ${verdict} rule ${ruleName(guard)} may apply.`
    }
    if (guard) {
      return `What ${pathName(written, policy)} stands for is known only when the command runs, so the ${verdict} rule ${ruleName(guard)} may apply.`
    }
  }
  return undefined
}
