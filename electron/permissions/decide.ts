import type { Decision, DenialCause } from '#shared/permissions'
import { ruleFault } from '#shared/rules'
import { coverageOf, isGap, needsNoPermission, type Cover } from './coverage'
import { mayReachDataFolder } from './data-folder'
import type { CallFacts } from './facts'
import {
  leavesWorktree,
  removesVitalFolder,
  touchesDataFolder,
  writesLink,
  writesProtectedPath,
} from './guards'
import { doubtAboutRules, firingRule } from './restrictions'
import { setOf } from './shell/arg'
import { doing, listOf, quoted, ruleName } from './wording'

export interface DecideOptions {
  /** What the PreToolUse hooks said. */
  hook?: { verdict: 'allow' | 'ask'; reason: string }
  /** Set for an MCP tool that its server declares read-only, which plan mode may then use. */
  readOnly?: boolean
}

export interface Ruling {
  decision: Decision
  /** An ask that no classifier may settle. */
  firm?: boolean
}

const MAX_GRANTS = 20

/** The decision before anyone is asked. It is pure, and the order of its steps is the policy. */
export function decide(facts: CallFacts, { hook, readOnly = false }: DecideOptions): Ruling {
  const { mode } = facts.places.policy

  const forbidden = facts.fault ?? touchesDataFolder(facts) ?? leavesWorktree(facts)
  if (forbidden !== undefined) return deny('rule', forbidden)
  const denying = firingRule('deny', facts)
  if (denying) return deny('rule', `The rule ${ruleName(denying.rule)} denies ${denying.subject}.`)
  const isDeclaredRead = readOnly && facts.call.name.startsWith('mcp__')
  const change = mode === 'plan' && !isDeclaredRead ? changeIn(facts) : undefined
  if (change !== undefined) return deny('mode', `Plan mode only reads, which rules out ${change}.`)

  const asking = firingRule('ask', facts)
  const insisted =
    (asking && `The rule ${ruleName(asking.rule)} asks before ${asking.subject}.`) ??
    removesVitalFolder(facts) ??
    mayReachDataFolder(facts) ??
    doubtAboutRules(facts) ??
    (hook?.verdict === 'ask' ? hook.reason || 'A hook asks before this call.' : undefined)
  if (insisted !== undefined) return { ...ask(insisted), firm: true }

  if (mode === 'bypassPermissions') return allow('bypassPermissions mode skips prompts.')
  const delicate = writesProtectedPath(facts) ?? writesLink(facts)
  if (delicate !== undefined) return ask(delicate)
  if (hook) return allow(hook.reason || 'A hook allows this call.')
  if (needsNoPermission(facts.call)) return allow(`${facts.call.name} needs no permission.`)
  return byCoverage(coverageOf(facts))
}

const READING_TOOLS = setOf('Read Glob Grep WebFetch WebSearch')

/** What in a call may change something. */
function changeIn({ call, script, targets, places }: CallFacts): string | undefined {
  const part = script?.parts.find(({ effect }) => effect !== 'reads')
  if (part) return quoted(part.source)
  const changed = targets.find(({ action }) => action === 'write')
  if (changed) return doing('write', changed.written, places.policy)
  if (!script) return READING_TOOLS.has(call.name) || needsNoPermission(call) ? undefined : call.name
  const obstacle = script.obstacles.find(({ kind }) => kind !== 'value')
  return obstacle && `this command, as ${obstacle.why}`
}

function byCoverage(covers: readonly Cover[]): Ruling {
  if (covers.length === 0) return allow('It only reads, and stays within the working folders.')
  const gaps = covers.filter(isGap)
  if (gaps.length === 0)
    return allow(`Allowed by ${listOf(covers.filter((cover) => typeof cover === 'string'))}.`)
  const grants = [...new Set(gaps.flatMap((gap) => gap.grants ?? []))]
  const canGrant =
    gaps.every((gap) => gap.grants) &&
    grants.length <= MAX_GRANTS &&
    grants.every((grant) => ruleFault(grant, 'allow') === undefined)
  const subjects = gaps.map(({ subject }) => subject)
  return ask(`No rule allows ${listOf(subjects, 'disjunction')}.`, canGrant ? grants : [])
}

function allow(reason: string): Ruling {
  return { decision: { decision: 'allow', reason } }
}

function ask(reason: string, grants: string[] = []): Ruling {
  return { decision: { decision: 'ask', reason, grants } }
}

function deny(cause: DenialCause, reason: string): Ruling {
  return { decision: { decision: 'deny', reason, cause } }
}
