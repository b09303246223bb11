import { resolve } from 'node:path'
import { coded, joined, type Coded } from '#shared/language/coded'
import type { Decision, PermissionMode } from '#shared/permissions'
import { oneLine } from '#shared/text'
import type { Call } from '#shared/tool-calls'
import { textOf } from '#shared/transcript'
import { loadProfile, profileInWorktree } from '../../config/load-profile'
import type { Profile } from '../../config/profile'
import { judge } from '../../permissions/gate'
import type { Policy } from '../../permissions/policy'
import { basePolicy, rulesFrom } from '../base-policy'
import type { AgentContext, FolderContext } from '../runtime'
import { contentOf, type Report } from './calls'

/** The fields of Treeline's own tools that the gate understands. */
const FIELDS = new Map([
  ['Bash', ['command', 'description', 'timeout', 'run_in_background']],
  ['Read', ['file_path', 'offset', 'limit', 'pages']],
  ['Edit', ['file_path', 'old_string', 'new_string', 'replace_all']],
  ['Write', ['file_path', 'content']],
  ['WebFetch', ['url', 'prompt', 'format', 'timeout']],
  ['WebSearch', ['query', 'allowed_domains', 'blocked_domains']],
  ['Skill', ['skill', 'args']],
])

interface Request {
  call: Call
  report: Report
  /** The agent's words for the answer that allows it once. */
  option: string
}

/** An agent that asks only because of how Treeline started it. */
export interface MadeToAsk {
  /** The mode in which it asks. */
  mode: string
  /** Whether it would have run the call unasked, but for Treeline's rules. */
  isForTreeline: (call: Call) => boolean
}

export interface Judge {
  context: FolderContext
  agent: Pick<AgentContext, 'cwd' | 'worktree'>
  title: string
  /** Whether it asks about a call only for Treeline's sake, so that its asking says nothing about that call. */
  asksForTreeline: ((call: Call) => boolean) | undefined
  runsHooks: boolean
}

/**
 * What to answer an agent that asks for permission. Treeline never has the agent remember an answer, since it
 * could not say what that would allow. It keeps the rules itself, and allows each call that they cover once.
 */
export async function decideRequest(
  { call, report, option }: Request,
  { mode, grants }: { mode: PermissionMode; grants: string[] },
  { context, agent, title, asksForTreeline, runsHooks }: Judge,
): Promise<Decision> {
  const profile = await profileOf(context, agent)
  const base = basePolicy(context, profile)
  const restrictions = base.rules.filter(({ verdict }) => verdict !== 'allow')
  // A hook may be what asks, and a saved rule does not overrule that.
  const mayBeHook = runsHooks && profile.hooks.some(({ event }) => event === 'PreToolUse')
  const rules = [
    ...(mayBeHook ? restrictions : base.rules),
    ...rulesFrom(grants, 'allow', coded('source.session'), profile.projectRoot),
  ]
  // Auto mode has had its say, and in plan mode the agent's own check lets a call through to the user.
  const judged = mode === 'bypassPermissions' || mode === 'acceptEdits' || mode === 'plan' ? mode : 'default'
  const policy: Policy = { ...base, cwd: agent.cwd, worktree: agent.worktree, mode: judged, rules }

  const decision = await judge(call, policy)
  if (decision.decision === 'deny') return decision
  const asks = coded('acp.asks', { agent: title })
  const ask = (why: Coded, offered: string[] = []): Decision =>
    mode === 'dontAsk'
      ? { decision: 'deny', cause: 'mode', why: coded('gate.dontAsk', { why }), grants: offered }
      : { decision: 'ask', why, grants: offered }

  // Such an agent asks about a command in order to run it outside, which no allow rule was written for.
  if (call.name === 'Bash' && profile.sandbox.enabled && context.program?.sandbox === 'modes') {
    const why = coded('sandbox.agentWouldLeave', { agent: title })
    return profile.sandbox.allowOutside ? ask(why) : { decision: 'deny', cause: 'rule', why }
  }
  if (mode === 'bypassPermissions' && decision.decision === 'allow' && !mayBeHook) return decision
  const unknown = beyondTheGate(call, report, agent.cwd)
  if (unknown !== undefined) {
    const details = oneLine(`${unknown} ${textOf(report.content.map(contentOf))}`, 2000)
    return ask(
      joined([
        asks,
        ...(details ? [coded('acp.details', { details })] : []),
        coded('acp.allowMeans', { option }),
      ]),
    )
  }
  if (decision.decision === 'ask') return ask(decision.why, decision.grants)
  if (asksForTreeline?.(call)) return decision
  // The agent has reasons of its own to ask about what Treeline would not, and only a rule or the mode answers those.
  const unaided = await judge(call, { ...policy, mode: 'default', rules: restrictions })
  return unaided.decision === 'allow' ? ask(asks) : decision
}

/** Read for each request, so that a rule counts as soon as it is saved. */
async function profileOf(context: FolderContext, { cwd, worktree }: Judge['agent']): Promise<Profile> {
  const read = (folder: string): Promise<Profile> =>
    loadProfile({ ...context, options: { ...context.options, cwd: folder }, builtIns: [] })
  const [started, own] = await Promise.all([read(context.options.cwd), worktree && read(cwd)])
  return own ? profileInWorktree(own, started) : started
}

/** Undefined if the call says all that the request is for. Otherwise what else the request holds, if anything. */
function beyondTheGate({ name, input }: Call, report: Report, cwd: string): string | undefined {
  if (name.startsWith('mcp__')) return undefined
  const fields = FIELDS.get(name)
  if (!fields) return report.title === name ? '' : report.title
  const others = Object.entries(input).filter(([key]) => !fields.includes(key))
  if (others.length > 0) return JSON.stringify(Object.fromEntries(others))
  // Its command is only the title that the agent gave it.
  if (name === 'Bash') return 'command' in report.input ? undefined : ''
  const named = [input.file_path, ...[...report.diffs, ...(report.locations ?? [])].map(({ path }) => path)]
  const files = new Set(named.filter((path) => typeof path === 'string').map((path) => resolve(cwd, path)))
  return files.size > 1 ? [...files].join(', ') : undefined
}
