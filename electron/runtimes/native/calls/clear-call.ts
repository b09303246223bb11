import { z } from 'zod'
import { coded, word, type Coded } from '#shared/language/coded'
import type { Decision } from '#shared/permissions'
import { callLabel, type Call } from '#shared/tool-calls'
import type { ToolCall } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { Denial } from '../../host'
import type { PermissionState } from '../../native-host'
import { hiddenPaths, isToolRestricted, judge } from '../../../permissions/gate'
import type { Policy } from '../../../permissions/policy'
import type { Tool, ToolContext } from '../tools/tool'
import { screen, type Screening } from './call-hooks'
import { classify } from './classifier'
import { withHomeExpanded } from './paths'
import { policyOf } from './policy'

/** A call that may run, exactly as it was judged. */
export interface Clearance {
  call: ToolCall
  tool: Tool
  input: unknown
  context: ToolContext
  /** What PreToolUse hooks want the model to know. */
  notes: string[]
}

/**
 * Takes a call through its hooks, the gate and, if need be, the user. A call that may not run has its denial
 * committed and gives undefined; one that cannot run throws why.
 */
export async function clearCall(
  agent: AgentRun,
  made: ToolCall,
  tool: Tool | undefined,
  standing: PermissionState,
): Promise<Clearance | undefined> {
  if (!tool) throw new Error(`You have no tool named "${made.name}".`)
  if (tool.fault !== undefined) throw new Error(tool.fault)
  checkInput(tool, made.input)
  const screening = await screen(
    agent,
    'PreToolUse',
    withHomeExpanded({ ...made, name: tool.name }, agent.session.profile.home),
  )
  if (screening.refusal !== undefined)
    return deny(agent, screening.call, { cause: 'hook', why: screening.refusal })
  // A stored call holds its hooks' rewrite already. They may still block it, but it runs as the user saw it.
  const call = standing.replayed ? { ...screening.call, input: made.input } : screening.call
  return putToGate(agent, tool, { ...screening, call }, standing, { tellsHooks: !standing.approved })
}

/** It is put again whenever what it was judged on changes: its input, the mode, the grants or the rules. */
async function putToGate(
  agent: AgentRun,
  tool: Tool,
  screening: Screening,
  standing: PermissionState,
  { tellsHooks }: { tellsHooks: boolean },
): Promise<Clearance | undefined> {
  const { host, session } = agent
  const { call } = screening
  const input = checkInput(tool, call.input)
  const policy = policyOf(agent, standing)
  const insistence = await tool.needsApproval?.(input)
  let request: Screening | undefined
  const decision = await judge(subjectOf(tool, call, input, policy), policy, {
    hook: insistence === undefined ? screening.permission : { verdict: 'ask', why: insistence },
    readOnly: tool.concurrent,
    classify: () => classify(agent, call),
    async onAsk() {
      request = tellsHooks ? await screen(agent, 'PermissionRequest', call) : undefined
      return request && decisionOf(request)
    },
  })
  // A hook that allows another input has not allowed this one.
  if (decision.decision === 'allow' && request && request.call !== call)
    return putToGate(agent, tool, { ...request, context: screening.context }, standing, { tellsHooks: false })

  const context = await contextOf(agent, call, policy)
  const clearance = { call, tool, input, context, notes: screening.context }
  if (decision.decision === 'allow') return clearance

  // A denial for want of someone to ask is as pointless as a prompt if the call could never succeed.
  const needsUser = decision.decision === 'ask' || decision.cause === 'background'
  const diff = needsUser ? await tool.preview?.(input, context) : undefined
  if (decision.decision === 'deny') return deny(agent, call, { ...decision, diff })

  if (tellsHooks)
    agent.hooks.notify('permission_prompt', `An agent needs your permission for ${callLabel(call)}`)
  const { profile } = session
  const { why, grants } = decision
  const answer = await host.ask(call.id, { input: call.input, why, grants, diff })
  if (answer === 'refused') return afterDenial(agent, call, coded('verdict.user'))
  await session.refreshSettings()
  if (answer === 'allowed' && session.profile === profile) return clearance
  return putToGate(agent, tool, screening, await host.permissionState(call.id), { tellsHooks: false })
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
  return {
    callId: call.id,
    cwd,
    env: session.envOf(agent.id),
    signal,
    outputFolder: session.outputFolder,
    seenFiles: conversation.seenFiles,
    isHidden: searches ? await hiddenPaths(policy) : () => false,
  }
}

/** What PermissionRequest hooks answer in the user's place, if they do. */
function decisionOf({ refusal, permission }: Screening): Decision | undefined {
  if (refusal !== undefined) return { decision: 'deny', cause: 'hook', why: refusal }
  return permission?.verdict === 'allow' ? { decision: 'allow', why: permission.why } : undefined
}

async function deny(
  agent: AgentRun,
  call: ToolCall,
  { cause, why, diff, grants }: Omit<Denial, 'input'>,
): Promise<undefined> {
  await agent.host.deny(call.id, { input: call.input, cause, why, diff, grants })
  return afterDenial(agent, call, why)
}

async function afterDenial(agent: AgentRun, call: ToolCall, why: Coded): Promise<undefined> {
  await agent.hooks.fire('PermissionDenied', { call, payload: { reason: word(why) } })
  return undefined
}
