import { coded, word, type Coded } from '#shared/language/coded'
import { textOf, type Content, type ToolCall } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { HookAnswer } from '../hooks/answer'
import { replacedContent, toolResponse } from '../hooks/tool-response'
import { inShellFolder } from '../tools/shell-folder'
import type { ToolOutput } from '../tools/tool'

/** What hooks say about a call before it runs. */
export interface BeforeCall extends Pick<HookAnswer, 'permission' | 'context'> {
  /** With the input that they gave it. */
  call: ToolCall
  /** Why it must not run, naming the file of the hook that says so. */
  refusal?: Coded
}

export async function hooksBeforeCall(
  agent: AgentRun,
  event: 'PreToolUse' | 'PermissionRequest',
  call: ToolCall,
): Promise<BeforeCall> {
  const { hooks } = agent
  const { blocked, blockedBy = [], permission, context, updatedInput } = await hooks.fire(event, { call })
  const halted =
    hooks.haltReason === undefined ? undefined : coded('verdict.hookHalted', { why: hooks.haltReason })
  // A hook that rewrites a command need not know that it has a folder.
  const folder = typeof call.input.cwd === 'string' ? call.input.cwd : null
  return {
    call: updatedInput ? inShellFolder({ ...call, input: updatedInput }, folder) : call,
    refusal: blocked ? coded('verdict.hookBlocked', { event, files: blockedBy, why: blocked }) : halted,
    permission,
    context,
  }
}

/** What hooks say about a call's result. */
export interface AfterCall {
  /** In place of the result's own. */
  content?: Content[]
  remarks: string[]
}

/** Whether a hook could rewrite a result of this tool. */
export function hasHooksAfter({ hooks }: AgentRun, tool: string): boolean {
  return (['PostToolUse', 'PostToolUseFailure'] as const).some((event) =>
    hooks.matching(event, tool).some((hook) => !hook.async),
  )
}

export async function hooksAfterCall(
  agent: AgentRun,
  call: ToolCall,
  output: ToolOutput,
  { durationMs, isResultFinal }: { durationMs: number; isResultFinal: boolean },
): Promise<AfterCall> {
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
