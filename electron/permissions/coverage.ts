import { coded, type Coded, type Value } from '#shared/language/coded'
import type { Call } from '#shared/tool-calls'
import {
  allowsPart,
  commandRules,
  coversTool,
  hostOf,
  isExactly,
  matchesCall,
  rulesOf,
  type CommandRule,
} from './rules'
import type { CallFacts, Target } from './facts'
import { exactGrant, partGrant, pathGrant, toolGrant } from './grants'
import type { PathPolicy } from './paths/path-policy'
import type { PolicyRule } from './policy'
import { setOf } from './shell/args'
import type { Part, Script } from './shell/script'
import { actionOn, pathName, quoted, ruleName } from './wording'

/** Something that a call does and nothing allows. */
export interface Gap {
  /** It follows "No rule allows". */
  subject: Value
  /** The part of a command that it is about, as written. */
  source?: string
  /** The rules that would allow it. Undefined if none can. */
  grants?: string[]
}

/** A gap, or the rule or mode that allows that much of the call. */
export type Cover = Gap | Coded

export function isGap(cover: Cover): cover is Gap {
  return 'subject' in cover
}

const ACCEPTS_EDITS = coded('by.acceptEdits')

const NEEDS_NO_PERMISSION = setOf(
  `Agent TaskStop Skill AskUserQuestion EnterPlanMode ExitPlanMode ScheduleWakeup WaitForMcpServers
  SendMessage TaskCreate TaskUpdate TaskGet TaskList StructuredOutput`,
)

export function needsNoPermission({ name }: Call): boolean {
  return NEEDS_NO_PERMISSION.has(name)
}

/** For each thing that a call does, what allows it or the gap. Reading in the project needs neither. */
export function coverageOf(facts: CallFacts): Cover[] {
  const { call, script, targets, paths } = facts

  const rules = rulesOf(paths.policy.rules, 'allow')
  const whole = rules.find((rule) => (script ? coversTool(rule, call.name) : matchesCall(rule, call)))
  if (whole) return [byRule(whole)]
  const needed = targets.filter(({ needsNoRule }) => !needsNoRule)
  if (script) return coverCommand(script, needed, commandRules(rules), paths)
  if (targets.length > 0) return needed.flatMap((target) => coverTarget(target, paths))
  const subject =
    call.name === 'WebFetch'
      ? coded('act.fetch', { host: hostOf(call.input.url) ?? '' })
      : coded('act.tool', { tool: call.name })
  return [{ subject, grants: [toolGrant(call)] }]
}

function byRule(rule: PolicyRule): Coded {
  return coded('by.rule', { rule: ruleName(rule) })
}

/**
 * A rule that lets a folder be listed or entered also lets all in it be read. So `ls ~` is offered a rule for
 * that very command, which covers the look as well.
 */
function coverCommand(
  script: Script,
  targets: readonly Target[],
  rules: CommandRule[],
  paths: PathPolicy,
): Cover[] {
  const isLook = ({ action }: Target): boolean => action === 'list' || action === 'enter'
  const known = targets.filter(({ uncertain }) => !uncertain)
  const coverAll = (some: Target[]): Cover[] => some.flatMap((target) => coverTarget(target, paths))
  const isSpelledOut = rules.some((rule) => isExactly(rule, script.source))
  const looks = isSpelledOut ? [] : coverAll(known.filter(isLook))
  const needsExactRule = looks.some(isGap)
  const exactly = (cover: Cover): Cover =>
    needsExactRule && isGap(cover) && cover.grants ? { ...cover, grants: [exactGrant(script.source)] } : cover
  return [
    ...[...coverScript(script, targets, rules, paths), ...looks].map(exactly),
    ...coverAll(known.filter((target) => !isLook(target))),
  ]
}

function coverScript(
  script: Script,
  targets: readonly Target[],
  rules: CommandRule[],
  paths: PathPolicy,
): Cover[] {
  const { source, obstacles } = script
  const unreadable = obstacles.find(({ kind }) => kind === 'unreadable')
  if (unreadable) return [{ subject: coded('act.command', { why: unreadable.why }) }]
  const exact = rules.find((rule) => isExactly(rule, source))
  if (exact) return [byRule(exact)]
  const vague = targets.find(({ uncertain }) => uncertain)
  const why =
    obstacles[0]?.why ??
    (vague && coded('shell.unknownPath', { path: pathName(vague.written, paths.policy) }))
  const covers = script.parts.flatMap((part) => (part.nested ? [] : coverPart(part, script, rules, paths)))
  if (why === undefined) return covers
  const others = covers.filter(isGap).filter((gap) => gap.source !== source.trim())
  return [
    ...others.map(({ subject }) => ({ subject, grants: [] })),
    { subject: coded('act.exactCommand', { why }), grants: [exactGrant(source)] },
  ]
}

function coverPart(
  part: Part,
  script: Script,
  rules: readonly CommandRule[],
  { policy }: PathPolicy,
): Cover[] {
  const rule = rules.find((each) => allowsPart(each, part))
  if (rule) return [byRule(rule)]
  const { effect, caveat, exactOnly, source } = part
  if (effect === 'reads' && !caveat) return []
  if (effect === 'edits' && !caveat && policy.mode === 'acceptEdits') return [ACCEPTS_EDITS]
  const remark = exactOnly ? coded('shell.exactOnly') : effect === 'reads' ? caveat : nearMiss(part, rules)
  const subject = remark ? coded('list.remark', { subject: quoted(source), remark }) : quoted(source)
  return [{ subject, source, grants: [partGrant(part, script)] }]
}

/** People write `npm run test:*` for `npm run test:unit`, which it does not match. */
function nearMiss(part: Part, rules: readonly CommandRule[]): Coded | undefined {
  const rule = rules.find(
    ({ specifier, pieces: [start = ''] }) =>
      specifier.endsWith(':*') &&
      part.allowable.some(
        (text) => text.startsWith(start.trimEnd()) && /[^\w\s]/.test(text.charAt(start.length - 1)),
      ),
  )
  return rule && coded('shell.nearMiss', { rule: rule.text })
}

/** A link is allowed only if its name and its target both are. */
function coverTarget(target: Target, paths: PathPolicy): Cover[] {
  const { action, entry, real, written, isFolder, implied } = target
  const { policy } = paths
  const isWrite = action === 'write'
  if ([entry, real].every((path) => paths.isAgentsOwn(path, action))) return [coded('by.ownFiles')]
  const isFree = (path: string): boolean =>
    paths.isWorking(path) && (!isWrite || implied === true || policy.mode === 'acceptEdits')
  if ([entry, real].every(isFree)) return isWrite && !implied ? [ACCEPTS_EDITS] : []
  const rules = paths.rulesFor('allow', action)
  return [...new Set([written, entry, real])]
    .filter((path) => !isFree(path))
    .map((path) => {
      const rule = rules.find((each) => each.matches(path, isFolder))
      if (rule) return byRule(rule)
      const subject = actionOn(action, path, policy)
      return {
        subject: paths.isWorking(path) ? subject : coded('act.outside', { action: subject }),
        grants: [pathGrant(isWrite ? 'Edit' : 'Read', path, isFolder)],
      }
    })
}
