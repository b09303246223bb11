import { z } from 'zod'
import type { Decision } from '#shared/permissions'
import { callLabel } from '#shared/tool-calls'
import type { ToolCall } from '#shared/transcript'
import { haltReason, type Agent } from '../agent'
import { fireHooks } from '../hooks/fire'
import type { Denial, Standing } from '../host'
import { hiddenPaths, judge } from '../permissions/gate'
import type { Policy } from '../permissions/policy'
import type { Tool, ToolContext } from '../tools/tool'
import { classify } from './classifier'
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
  agent: Agent,
  made: ToolCall,
  tool: Tool | undefined,
  firstStanding: Standing,
): Promise<Clearance | undefined> {
  if (!tool) throw new Error(`You have no tool named "${made.name}".`)
  if (tool.fault !== undefined) throw new Error(tool.fault)
  checkInput(tool, made.input)
  const hooks = await fireHooks(agent, 'PreToolUse', { call: { ...made, name: tool.name } })
  const call = { ...made, name: tool.name, input: hooks.updatedInput ?? made.input }
  const blocked = hooks.blocked ?? haltReason(agent)
  if (blocked !== undefined)
    return deny(agent, call, {
      cause: 'hook',
      reason: `${hookIn('PreToolUse', hooks.blockedBy)} blocked it: ${blocked}`,
    })
  const input = checkInput(tool, call.input)
  const insistence = await tool.needsApproval?.(input)

  for (let standing = firstStanding; ; standing = await agent.host.standing(call.id)) {
    const policy = policyOf(agent, standing)
    const context = await contextOf(agent, call, policy)
    const decision = await judge(tool.judgedAs ?? call, policy, {
      hook: insistence === undefined ? hooks.permission : { verdict: 'ask', reason: insistence },
      readOnly: tool.concurrent,
      classify: () => classify(agent, call),
      onAsk: () => (standing.approved ? Promise.resolve(undefined) : askHooks(agent, call)),
    })
    // A denial for want of someone to ask is as pointless as a prompt if the call could never succeed.
    const needsUser =
      decision.decision === 'ask' || (decision.decision === 'deny' && decision.cause === 'background')
    const diff = needsUser ? await tool.preview?.(input, context) : undefined
    if (decision.decision === 'deny') return deny(agent, call, { ...decision, diff })
    if (decision.decision === 'ask') {
      if (standing === firstStanding && !standing.approved) notify(agent, call)
      const answer = await agent.host.ask(call.id, {
        input: call.input,
        reason: decision.reason,
        grants: decision.grants,
        diff,
      })
      if (answer === 'refused') return afterDenial(agent, call, 'The user refused it.')
      if (answer === 'reconsider') continue
    }
    return { call, tool, input, context, notes: hooks.context }
  }
}

function checkInput(tool: Tool, input: unknown): unknown {
  const checked = tool.input.safeParse(input)
  if (checked.success) return checked.data
  throw new Error(`Invalid input for ${tool.name}, so it did not run.\n${z.prettifyError(checked.error)}`)
}

async function contextOf(agent: Agent, call: ToolCall, policy: Policy): Promise<ToolContext> {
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

function hookIn(event: string, file: string | undefined): string {
  return file ? `A ${event} hook in ${file}` : 'A hook'
}

async function askHooks(agent: Agent, call: ToolCall): Promise<Decision | undefined> {
  const { blocked, blockedBy, permission } = await fireHooks(agent, 'PermissionRequest', { call })
  if (blocked !== undefined)
    return {
      decision: 'deny',
      cause: 'hook',
      reason: `${hookIn('PermissionRequest', blockedBy)} denied it: ${blocked}`,
    }
  return permission?.verdict === 'allow' ? { decision: 'allow', reason: permission.reason } : undefined
}

/** The prompt does not wait for these hooks, which may play a sound or ring a phone. */
function notify(agent: Agent, call: ToolCall): void {
  const payload = {
    notification_type: 'permission_prompt',
    message: `An agent needs your permission for ${callLabel(call)}`,
  }
  void fireHooks(agent, 'Notification', { match: payload.notification_type, payload, detached: true })
}

async function deny(
  agent: Agent,
  call: ToolCall,
  { cause, reason, diff }: Omit<Denial, 'input'>,
): Promise<undefined> {
  await agent.host.deny(call.id, { input: call.input, cause, reason, diff })
  return afterDenial(agent, call, reason)
}

async function afterDenial(agent: Agent, call: ToolCall, reason: string): Promise<undefined> {
  await fireHooks(agent, 'PermissionDenied', { call, payload: { reason } })
  return undefined
}
