import { coded, word, type Coded } from '#shared/language/coded'
import { textOf, type Content, type ToolCall } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { HookAnswer } from '../hooks/answer'
import { replacedContent, toolResponse } from '../hooks/tool-response'
import type { ToolOutput } from '../tools/tool'

/** What hooks have made of a call before the user is asked. */
export interface Screening extends Pick<HookAnswer, 'permission' | 'context'> {
  /** With the input that they gave it. */
  call: ToolCall
  /** Why it must not run, naming the file of the hook that says so. */
  refusal?: Coded
}

export async function screen(
  agent: AgentRun,
  event: 'PreToolUse' | 'PermissionRequest',
  call: ToolCall,
): Promise<Screening> {
  const {
    blocked,
    blockedBy = [],
    permission,
    context,
    updatedInput,
  } = await agent.hooks.fire(event, { call })
  const halted = agent.hooks.haltReason
  return {
    call: updatedInput ? { ...call, input: updatedInput } : call,
    refusal: blocked
      ? coded('verdict.hookBlocked', { event, files: blockedBy, why: blocked })
      : halted === undefined
        ? undefined
        : coded('verdict.hookHalted', { why: halted }),
    permission,
    context,
  }
}

/** What the hooks that follow a call have made of its result. */
export interface Review {
  /** In place of the result's own. */
  content?: Content[]
  remarks: string[]
}

export async function review(
  agent: AgentRun,
  call: ToolCall,
  output: ToolOutput,
  { durationMs, isResultFinal }: { durationMs: number; isResultFinal: boolean },
): Promise<Review> {
  const hasFailed = output.status === 'error'
  let original: unknown
  const lazyPayload = async (): Promise<Record<string, unknown>> => {
    original = hasFailed
      ? (output.response ?? textOf(output.content))
      : await toolResponse(agent, call, output)
    return hasFailed ? { error: original, is_interrupt: false } : { tool_response: original }
  }
  const { blocked, context, updatedOutput } = await agent.hooks.fire(
    hasFailed ? 'PostToolUseFailure' : 'PostToolUse',
    { call, payload: { duration_ms: durationMs }, lazyPayload, isResultFinal },
  )
  const remarks = [...context, ...(blocked === undefined ? [] : [word(blocked)])]
  if (updatedOutput === undefined) return { remarks }
  return { content: await replacedContent(call.name, original, updatedOutput), remarks }
}
