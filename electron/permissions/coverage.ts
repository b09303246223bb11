import type { Rule } from '#shared/permissions'
import type { Call } from '#shared/tool-calls'
import { allowsPart, commandRules, isExactly, type CommandRule } from './command-rules'
import type { CallFacts, Target } from './facts'
import { exactGrant, partGrant, pathGrant, toolGrant } from './grants'
import type { Places } from './paths/places'
import { setOf } from './shell/arg'
import type { Part, Script } from './shell/script'
import { coversTool, hostOf, matchesCall, rulesOf } from './tool-rules'
import { doing, pathName, quoted, ruleName } from './wording'

/** Something that a call does and nothing allows. */
export interface Gap {
  /** It follows "No rule allows". */
  subject: string
  /** Undefined when no rule can close the gap. */
  grants?: string[]
}

/** A gap, or the rule or mode that allows that much of the call. */
export type Cover = Gap | string

export function isGap(cover: Cover): cover is Gap {
  return typeof cover !== 'string'
}

const ACCEPTS_EDITS = 'acceptEdits mode'

const NEEDS_NO_PERMISSION = setOf(
  `Agent TaskStop Skill AskUserQuestion EnterPlanMode ExitPlanMode ScheduleWakeup WaitForMcpServers
  SendMessage TaskCreate TaskUpdate TaskGet TaskList`,
)

export function needsNoPermission({ name }: Call): boolean {
  return NEEDS_NO_PERMISSION.has(name)
}

/** Goes through all that a call does. What needs no permission, such as reading in the project, is left out. */
export function coverageOf(facts: CallFacts): Cover[] {
  const { call, script, targets, places } = facts

  const rules = rulesOf(places.policy.rules, 'allow')
  const whole = rules.find((rule) => (script ? coversTool(rule, call.name) : matchesCall(rule, call)))
  if (whole) return [byRule(whole)]
  const needed = targets.filter(({ watched }) => !watched)
  if (script) return coverCommand(script, needed, commandRules(rules), places)
  if (targets.length > 0) return needed.flatMap((target) => coverTarget(target, places))
  const subject =
    call.name === 'WebFetch' ? `fetching from ${hostOf(call.input.url) ?? ''}` : `using ${call.name}`
  return [{ subject, grants: [toolGrant(call)] }]
}

function byRule(rule: Rule): string {
  return `the rule ${ruleName(rule)}`
}

/**
 * A rule that lets a folder be listed or entered also lets all in it be read. So `ls ~` is offered a rule for
 * that very command, which covers the look as well.
 */
function coverCommand(
  script: Script,
  targets: readonly Target[],
  rules: CommandRule[],
  places: Places,
): Cover[] {
  const isLook = ({ action }: Target): boolean => action === 'list' || action === 'enter'
  const known = targets.filter(({ uncertain }) => !uncertain)
  const coverAll = (some: Target[]): Cover[] => some.flatMap((target) => coverTarget(target, places))
  const isSpelledOut = rules.some((rule) => isExactly(rule, script.source))
  const looks = isSpelledOut ? [] : coverAll(known.filter(isLook))
  const needsExactRule = looks.some(isGap)
  const exactly = (cover: Cover): Cover =>
    needsExactRule && isGap(cover) && cover.grants ? { ...cover, grants: [exactGrant(script.source)] } : cover
  return [
    ...[...coverScript(script, targets, rules, places), ...looks].map(exactly),
    ...coverAll(known.filter((target) => !isLook(target))),
  ]
}

function coverScript(
  script: Script,
  targets: readonly Target[],
  rules: CommandRule[],
  places: Places,
): Cover[] {
  const { source, obstacles } = script
  const unreadable = obstacles.find(({ kind }) => kind === 'unreadable')
  if (unreadable) return [{ subject: `this command, as ${unreadable.why}` }]
  const exact = rules.find((rule) => isExactly(rule, source))
  if (exact) return [byRule(exact)]
  const vague = targets.find(({ uncertain }) => uncertain)
  const why =
    obstacles[0]?.why ?? (vague && `${pathName(vague.written, places.policy)} may stand for any path`)
  const covers = script.parts.flatMap((part) => (part.nested ? [] : coverPart(part, script, rules, places)))
  if (why === undefined) return covers
  const others = covers.filter(isGap).filter(({ subject }) => !subject.startsWith(quoted(source)))
  return [
    ...others.map(({ subject }) => ({ subject, grants: [] })),
    { subject: `this very command (a rule with * does not count, as ${why})`, grants: [exactGrant(source)] },
  ]
}

function coverPart(part: Part, script: Script, rules: readonly CommandRule[], { policy }: Places): Cover[] {
  const rule = rules.find((each) => allowsPart(each, part))
  if (rule) return [byRule(rule)]
  const { effect, caveat, exactOnly, source } = part
  if (effect === 'reads' && !caveat) return []
  if (effect === 'edits' && !caveat && policy.mode === 'acceptEdits') return [ACCEPTS_EDITS]
  const note = exactOnly
    ? 'a rule with * does not count for it'
    : effect === 'reads'
      ? caveat
      : nearMiss(part, rules)
  return [{ subject: quoted(source) + (note ? ` (${note})` : ''), grants: [partGrant(part, script)] }]
}

/** People write `npm run test:*` for `npm run test:unit`, which it does not match. */
function nearMiss(part: Part, rules: readonly CommandRule[]): string | undefined {
  const rule = rules.find(
    ({ specifier, pieces: [start = ''] }) =>
      specifier.endsWith(':*') &&
      part.allowable.some(
        (text) => text.startsWith(start.trimEnd()) && /[^\w\s]/.test(text.charAt(start.length - 1)),
      ),
  )
  return rule && `in ${rule.text}, :* stands for further words, and a plain * for the rest of a word`
}

/** A link is allowed only if its name and its target both are. */
function coverTarget(target: Target, places: Places): Cover[] {
  const { action, entry, real, written, isFolder, implied } = target
  const { policy } = places
  const isWrite = action === 'write'
  if ([entry, real].every((path) => places.isOpen(path, action)))
    return ["the agent's access to its own files"]
  const isFree = (path: string): boolean =>
    places.isWorking(path) && (!isWrite || implied === true || policy.mode === 'acceptEdits')
  if ([entry, real].every(isFree)) return isWrite && !implied ? [ACCEPTS_EDITS] : []
  const rules = places.rulesFor('allow', action)
  return [...new Set([written, entry, real])]
    .filter((path) => !isFree(path))
    .map((path) => {
      const rule = rules.find((each) => each.matches(path, isFolder))
      if (rule) return byRule(rule)
      const where = places.isWorking(path) ? '' : ' outside the working folders'
      return {
        subject: doing(action, path, policy) + where,
        grants: [pathGrant(isWrite ? 'Edit' : 'Read', path, isFolder)],
      }
    })
}
