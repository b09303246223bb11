import { coded, type Coded, type Value } from '#shared/language/coded'
import type { Decision, DenialCause } from '#shared/permissions'
import { ruleFault } from '#shared/rules'
import { coverageOf, isGap, needsNoPermission, type Cover } from './coverage'
import {
  leavesWorktree,
  mayReachDataFolder,
  removesCriticalFolder,
  touchesDataFolder,
  writesLink,
  writesProtectedPath,
} from './guards'
import type { CallFacts } from './facts'
import { matchingRule, possibleMatch } from './restrictions'
import { setOf } from './shell/args'
import { actionOn, anyOf, quoted, ruleName, shortList } from './wording'

export interface DecideOptions {
  /** What the PreToolUse hooks said. */
  hook?: { verdict: 'allow' | 'ask'; why: Coded }
  /** Set for an MCP tool that its server declares read-only, which plan mode may then use. */
  readOnly?: boolean
  /** Set for a command that runs in the sandbox, or an edit that such a command could make. */
  sandbox?: { sparesPrompt: boolean }
}

export interface Ruling {
  decision: Decision
  /** Only the user may answer this ask, not the classifier. */
  needsUser?: boolean
}

const MAX_GRANTS = 20

/** The decision before anyone is asked. It is pure, and the order of its steps is the policy. */
export function decide(facts: CallFacts, { hook, readOnly = false, sandbox }: DecideOptions): Ruling {
  const { mode } = facts.paths.policy

  const forbidden = facts.fault ?? touchesDataFolder(facts) ?? leavesWorktree(facts)
  if (forbidden !== undefined) return deny('rule', forbidden)
  const denying = matchingRule('deny', facts)
  if (denying) return deny('rule', coded('gate.denyRule', { ...denying, rule: ruleName(denying.rule) }))
  const isDeclaredRead = readOnly && facts.call.name.startsWith('mcp__')
  const change = mode === 'plan' && !isDeclaredRead ? changeIn(facts) : undefined
  if (change !== undefined) return deny('mode', coded('gate.planMode', { subject: change }))

  const asking = matchingRule('ask', facts)
  const insisted =
    (asking && coded('gate.askRule', { ...asking, rule: ruleName(asking.rule) })) ??
    removesCriticalFolder(facts) ??
    (sandbox ? undefined : mayReachDataFolder(facts)) ??
    possibleMatch(facts, { isSandboxed: sandbox !== undefined }) ??
    (hook?.verdict === 'ask' ? hook.why : undefined)
  if (insisted !== undefined) return { ...ask(insisted), needsUser: true }

  if (mode === 'bypassPermissions') return allow(coded('gate.bypass'))
  if (sandbox?.sparesPrompt && facts.script) return allow(coded('sandbox.allows'))
  const delicate = writesProtectedPath(facts) ?? writesLink(facts)
  if (delicate !== undefined) return ask(delicate)
  if (hook) return allow(hook.why)
  if (sandbox?.sparesPrompt) return allow(coded('sandbox.allowsEdit'))
  if (needsNoPermission(facts.call)) return allow(coded('gate.needsNoPermission', { tool: facts.call.name }))
  return byCoverage(coverageOf(facts))
}

const READING_TOOLS = setOf('Read Glob Grep WebFetch WebSearch')

/** The first thing in a call that may write, for plan mode to refuse. */
function changeIn({ call, script, targets, paths }: CallFacts): Value | undefined {
  const part = script?.parts.find(({ effect }) => effect !== 'reads')
  if (part) return quoted(part.source)
  const changed = targets.find(({ action }) => action === 'write')
  if (changed) return actionOn('write', changed.written, paths.policy)
  if (!script) return READING_TOOLS.has(call.name) || needsNoPermission(call) ? undefined : call.name
  const obstacle = script.obstacles.find(({ kind }) => kind !== 'value')
  return obstacle && coded('act.command', { why: obstacle.why })
}

function byCoverage(covers: readonly Cover[]): Ruling {
  if (covers.length === 0) return allow(coded('gate.onlyReads'))
  const gaps = covers.filter(isGap)
  if (gaps.length === 0)
    return allow(
      coded('gate.allowedBy', {
        allowances: shortList(covers.filter((cover): cover is Coded => !isGap(cover))),
      }),
    )
  const grants = [...new Set(gaps.flatMap((gap) => gap.grants ?? []))]
  const canGrant =
    gaps.every((gap) => gap.grants) &&
    grants.length <= MAX_GRANTS &&
    grants.every((grant) => ruleFault(grant, 'allow') === undefined)
  const subjects = gaps.map(({ subject }) => subject)
  return ask(coded('gate.noRule', { subjects: anyOf(subjects) }), canGrant ? grants : [])
}

function allow(why: Coded): Ruling {
  return { decision: { decision: 'allow', why } }
}

function ask(why: Coded, grants: string[] = []): Ruling {
  return { decision: { decision: 'ask', why, grants } }
}

function deny(cause: DenialCause, why: Coded): Ruling {
  return { decision: { decision: 'deny', why, cause } }
}
