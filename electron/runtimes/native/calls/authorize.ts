import { resolve } from 'node:path'
import { z } from 'zod'
import { coded, word, type Coded } from '#shared/language/coded'
import type { Decision } from '#shared/permissions'
import type { Placement } from '#shared/sandbox'
import type { Call } from '#shared/tool-calls'
import { systemMessage, type EntryBody, type ToolCall } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { Denial } from '../../host'
import type { PermissionState } from '../../native-host'
import { hiddenPaths, judge, type JudgeOptions } from '../../../permissions/gate'
import { isToolRestricted } from '../../../permissions/rules'
import type { Policy } from '../../../permissions/policy'
import { inShellFolder } from '../tools/shell-folder'
import { syntheticReply, type Tool, type ToolContext } from '../tools/tool'
import { hooksBeforeCall, type BeforeCall } from './call-hooks'
import { classify } from './classifier'
import {
  containmentOf,
  editOptionsFor,
  gateOptionsFor,
  inSandboxTmp,
  placementOf,
  type Containment,
} from './containment'
import { pathOf, withHomeExpanded } from './paths'
import { policyOf } from './policy'

// The native runtime's side of permissions. A call passes its hooks, the gate and perhaps the user. If it is denied,
// the supervisor takes over (supervisor/inbox/denials.ts), and if the user allows it later it comes back as a replay.

const NOW_ALLOWED = coded('told.nowAllowed')

/** A call as the gate has judged it. */
export interface AllowedCall {
  call: ToolCall
  tool: Tool
  input: unknown
  policy: Policy
  sandbox: Placement | undefined
}

/** A call that may run, exactly as it was judged. */
export interface AuthorizedCall extends AllowedCall {
  context: ToolContext
  /** What PreToolUse hooks want the model to know. */
  notes: string[]
  containment?: Containment
}

/** Gives undefined for a denied call, whose result is then committed. Throws if the call is invalid. */
export async function authorize(
  agent: AgentRun,
  made: ToolCall,
  tool: Tool | undefined,
  state: PermissionState,
): Promise<AuthorizedCall | undefined> {
  if (!tool) throw new Error(`You have no tool named "${made.name}".`)
  const before = await hooksBeforeCall(agent, 'PreToolUse', await placed(agent, made, tool, state))
  if (before.refusal !== undefined) return deny(agent, before.call, { cause: 'hook', why: before.refusal })
  // Hooks rewrote a replay's input the first time. They may still block it, but it runs as the user saw it.
  const call = state.replayed ? { ...before.call, input: made.input } : before.call
  return decide(agent, tool, { ...before, call }, state, { firesHooks: !state.approved })
}

/** The call, if the gate allows it with no word from a hook, the classifier or the user. This leaves no trace. */
export async function allowedOutright(
  agent: AgentRun,
  made: ToolCall,
  tool: Tool,
  state: PermissionState,
): Promise<AllowedCall | undefined> {
  const { hooks } = agent
  if (tool.needsApproval || hooks.haltReason || hooks.matching('PreToolUse', tool.name).length > 0)
    return undefined
  const { decision, ...judged } = await judgeCall(agent, tool, await placed(agent, made, tool, state), state)
  return decision.decision === 'allow' ? judged : undefined
}

/** The call with its paths and its folder filled in. */
function placed(agent: AgentRun, made: ToolCall, tool: Tool, state: PermissionState): Promise<ToolCall> {
  if (tool.unavailable !== undefined) throw new Error(tool.unavailable)
  checkInput(tool, made.input)
  // A replay has the folder of its first attempt, wherever the shell has gone since.
  const folder = state.replayed ? null : agent.conversation.shellFolder
  const expanded = withHomeExpanded({ ...made, name: tool.name }, agent.session.profile.home)
  return inSandboxTmp(agent, inShellFolder(expanded, folder), state)
}

async function judgeCall(
  agent: AgentRun,
  tool: Tool,
  call: ToolCall,
  state: PermissionState,
  options: JudgeOptions = {},
): Promise<AllowedCall & { decision: Decision }> {
  const { session } = agent
  const input = checkInput(tool, call.input)
  const policy = policyOf(agent, state)
  const approvalNeeded = await tool.needsApproval?.(input)
  const sandbox = placementOf(call, session.profile, policy, state.sandbox)
  const decision = await judge(subjectOf(tool, call, input, policy), policy, {
    ...options,
    ...(approvalNeeded && { hook: { verdict: 'ask', why: approvalNeeded } }),
    readOnly: tool.concurrent,
    ...gateOptionsFor(sandbox, session.profile),
    ...(await editOptionsFor(agent, call, policy)),
  })
  return { call, tool, input, policy, sandbox, decision }
}

/** Adds what the call runs with. */
export async function equipped(
  agent: AgentRun,
  allowed: AllowedCall,
  notes: string[] = [],
): Promise<AuthorizedCall> {
  const { call, policy, sandbox } = allowed
  const containment = sandbox === 'inside' ? await containmentOf(agent, call, policy) : undefined
  const context = { ...(await contextOf(agent, call, policy)), sandbox: containment?.sandbox }
  return { ...allowed, context, containment, notes }
}

/** Starts over whenever the input, the mode, the grants or the rules change before the call is allowed. */
async function decide(
  agent: AgentRun,
  tool: Tool,
  before: BeforeCall,
  state: PermissionState,
  { firesHooks }: { firesHooks: boolean },
): Promise<AuthorizedCall | undefined> {
  const { host, session } = agent
  const { call } = before
  let request: BeforeCall | undefined
  const { decision, ...judged } = await judgeCall(agent, tool, call, state, {
    hook: before.permission,
    classify: () => classify(agent, call),
    async onAsk() {
      request = firesHooks ? await hooksBeforeCall(agent, 'PermissionRequest', call) : undefined
      return request && decisionOf(request)
    },
  })
  // A hook that rewrote the input may have made it something that a rule denies.
  if (decision.decision === 'allow' && request && request.call !== call)
    return decide(agent, tool, { ...request, context: before.context }, state, { firesHooks: false })

  const authorized = await equipped(agent, judged, before.context)
  const { input, context, sandbox } = authorized
  if (decision.decision === 'allow') return authorized

  // The preview throws if the call would fail anyway, so the user is not shown a call that cannot succeed.
  const needsUser = decision.decision === 'ask' || decision.cause === 'background'
  const diff = needsUser ? await tool.preview?.(input, context) : undefined
  if (decision.decision === 'deny') return deny(agent, call, { ...decision, diff, sandbox })

  const { profile } = session
  const { why, grants } = decision
  const answer = await host.ask(call.id, { input: call.input, why, grants, diff, sandbox })
  if (answer === 'refused') return afterDenial(agent, call, coded('verdict.user'))
  await session.refreshSettings()
  const isAllowed = answer === 'allowed' && session.profile === profile
  if (isAllowed && call.name !== 'Bash') return authorized
  const now = await host.permissionState(call.id)
  // The user may have chosen the sandbox for a command.
  if (isAllowed && now.sandbox === sandbox) return authorized
  return decide(agent, tool, before, now, { firesHooks: false })
}

/** A tool that stands for another call is judged as that one, unless a deny or ask rule names the tool itself. */
function subjectOf(tool: Tool, call: ToolCall, input: unknown, { rules }: Policy): Call {
  const standsFor = tool.judgedAs?.(input) ?? call
  return standsFor.name !== call.name && !tool.hidden && isToolRestricted(call.name, rules) ? call : standsFor
}

function checkInput(tool: Tool, input: unknown): unknown {
  const checked = tool.input.safeParse(input)
  if (checked.success) return checked.data
  throw new Error(`Invalid input for ${tool.name}, so it did not run.\n${z.prettifyError(checked.error)}`)
}

async function contextOf(agent: AgentRun, call: ToolCall, policy: Policy): Promise<ToolContext> {
  const { session, cwd, signal, conversation } = agent
  const searches = call.name === 'Grep' || call.name === 'Glob'
  const shellFolder = conversation.shellFolder ?? cwd
  const readFrom = call.name === 'Grep' ? resolve(shellFolder, pathOf(call) ?? '.') : undefined
  return {
    callId: call.id,
    cwd,
    shellFolder,
    env: session.envOf(agent.id),
    signal,
    outputFolder: session.outputFolder,
    seenFiles: conversation.seenFiles,
    isHidden: searches ? await hiddenPaths(policy, readFrom) : () => false,
  }
}

/** What PermissionRequest hooks answer in the user's place, if they do. */
function decisionOf({ refusal, permission }: BeforeCall): Decision | undefined {
  if (refusal !== undefined) return { decision: 'deny', cause: 'hook', why: refusal }
  return permission?.verdict === 'allow' ? { decision: 'allow', why: permission.why } : undefined
}

export async function deny(
  agent: AgentRun,
  call: ToolCall,
  { cause, why, diff, grants, sandbox, output, shellFolder }: Omit<Denial, 'input'>,
): Promise<undefined> {
  await agent.host.deny(call.id, {
    input: call.input,
    cause,
    why,
    diff,
    grants,
    sandbox,
    output,
    shellFolder,
  })
  return afterDenial(agent, call, why)
}

async function afterDenial(agent: AgentRun, call: ToolCall, why: Coded): Promise<undefined> {
  await agent.hooks.fire('PermissionDenied', { call, payload: { reason: word(why) } })
  return undefined
}

/** Makes a denied call again for the agent, now that the user has allowed it. It passes `authorize` like any other. */
export function replayEntries(call: Call): EntryBody[] {
  return [systemMessage(NOW_ALLOWED), syntheticReply(call)]
}
