// What the well-known agents say beyond the protocol. Every part is optional, and none is looked for by name.
import type { InitializeResponse, PermissionOption, SessionUpdate } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { apiUsageSchema } from '#shared/billing'
import type { SessionOptions } from '#shared/session-options'
import type { SandboxSettings } from '../../config/sandbox-settings'

type Meta = { _meta?: Record<string, unknown> | null }

const text = z.string().optional().catch(undefined)

export const STEERING = '_session/steering'
export const steeringSchema = z.object({ outcome: text }).catch({})

export function canSteer({ _meta }: InitializeResponse): boolean {
  return z.object({ supported: z.literal(true) }).safeParse(_meta?.steering).success
}

/** Codex's only way to refuse a call also cancels its turn. */
export function refusalMayEndTurn(options: PermissionOption[]): boolean {
  return options.find(({ kind }) => kind === 'reject_once')?.optionId === 'cancel'
}

export const DENIED_BY_POLICY = /^Tool execution (?:for "([^"]*)" )?denied by policy/

/** Gemini CLI reports a new mode as if its model had said so, and ends a refused call that it never announced. */
export function inProtocolTerms(update: SessionUpdate): SessionUpdate {
  if (update.sessionUpdate === 'tool_call_update' && update.status === 'failed') {
    const [part] = update.content ?? []
    const said = part?.type === 'content' && part.content.type === 'text' ? part.content.text : ''
    const name = DENIED_BY_POLICY.exec(said)?.[1]
    if (!part || !name) return update
    const { toolCallId, status, kind } = update
    return {
      sessionUpdate: 'tool_call',
      toolCallId,
      status,
      kind: kind ?? undefined,
      name,
      title: name,
      content: [part],
    }
  }
  if (update.sessionUpdate !== 'agent_message_chunk' || update.messageId || update.content.type !== 'text')
    return update
  const currentModeId = /^\[MODE_UPDATE\] (\w+)$/.exec(update.content.text)?.[1]
  return currentModeId ? { sessionUpdate: 'current_mode_update', currentModeId } : update
}

export const AUTH_STATUS = '_auth/status_update'
/** The kind `account` is a subscription. */
export const authStatusSchema = z.object({ authStatus: z.object({ kind: z.string() }) })

/**
 * Claude Code is asked for what the protocol leaves out: that it is busy after its prompt, its subagents' tokens, and
 * when it reads a message from its own queue.
 */
const SESSION_META = {
  claudeCode: {
    emitRawSDKMessages: [
      { type: 'system', subtype: 'session_state_changed' },
      { type: 'system', subtype: 'background_tasks_changed' },
      { type: 'system', subtype: 'model_fallback' },
      { type: 'assistant' },
      { type: 'result' },
      { type: 'command_lifecycle' },
    ],
  },
}

const givenSchema = z.looseObject({ sandbox: z.looseObject({}).optional().catch(undefined) })

/** Left to itself, Claude Code goes on without a sandbox that cannot start. */
function withSandbox(settings: string | undefined, sandbox: SandboxSettings | undefined): object | undefined {
  const given = settings ? givenSchema.parse(JSON.parse(settings)) : undefined
  if (!sandbox) return given
  const own = {
    enabled: sandbox.enabled,
    autoAllowBashIfSandboxed: sandbox.autoAllow,
    failIfUnavailable: true,
  }
  return { ...given, sandbox: { ...given?.sandbox, ...own } }
}

/** What opens a session, with the options that only Claude Code takes. Any other agent has been refused them. */
export function sessionMeta(
  options: SessionOptions,
  isLead: boolean,
  sandbox?: SandboxSettings,
): Record<string, unknown> {
  const { fallbackModels, settings, appendSystemPrompt: append } = options
  const { maxTurns, jsonSchema: schema } = isLead ? options : {}
  const own = {
    fallbackModel: fallbackModels?.join(','),
    maxTurns,
    settings: withSandbox(settings, sandbox),
    outputFormat: schema && { type: 'json_schema', schema },
  }
  return { claudeCode: { ...SESSION_META.claudeCode, options: own }, systemPrompt: append && { append } }
}

export const ACTIVITY = '_claude/sdkMessage'
const replySchema = z.object({ id: z.string(), model: z.string(), usage: apiUsageSchema })
export type Reply = z.infer<typeof replySchema>
const count = z.int().nonnegative().catch(0)
const modelTokensSchema = z
  .object({
    inputTokens: count,
    outputTokens: count,
    cacheReadInputTokens: count,
    cacheCreationInputTokens: count,
  })
  .transform(({ cacheReadInputTokens, cacheCreationInputTokens, ...rest }) => ({
    ...rest,
    cacheReadTokens: cacheReadInputTokens,
    cacheWriteTokens: cacheCreationInputTokens,
  }))
export const activitySchema = z.object({
  message: z.object({
    state: text,
    /** Set if `state` is that of a message in the agent's queue, and not of the session. */
    command_uuid: text,
    message: replySchema.optional().catch(undefined),
    /** The lead's own, in the turn that has ended. The next two are running totals for the tree. */
    usage: apiUsageSchema.optional().catch(undefined),
    modelUsage: z.record(z.string(), modelTokensSchema).optional().catch(undefined),
    total_cost_usd: z.number().nonnegative().optional().catch(undefined),
    /** Both are set when a fallback model takes over. */
    original_model: text,
    fallback_model: text,
    structured_output: z.unknown().optional(),
    tasks: z
      .array(
        z.object({
          task_id: z.string(),
          task_type: z.string(),
          description: text,
          ambient: z.boolean().optional(),
        }),
      )
      .optional(),
  }),
})
export type Activity = z.infer<typeof activitySchema>['message']

function isClaudeCode({ agentCapabilities }: InitializeResponse): boolean {
  return agentCapabilities?._meta?.claudeCode !== undefined
}

/** Whether the agent runs the hooks of the settings files that Treeline reads too. */
export function runsHooks(agent: InitializeResponse): boolean {
  return isClaudeCode(agent)
}

/** Whether the agent says when it reads a message from its own queue. */
export function reportsReading(agent: InitializeResponse): boolean {
  return isClaudeCode(agent)
}

/** Whether a fork of the agent's session can end at one of its messages, which `forkPoint` names. */
export function forksAtMessage(agent: InitializeResponse): boolean {
  return isClaudeCode(agent) && !!agent.agentCapabilities?.sessionCapabilities?.fork
}

export function forkPoint(messageId: string): Record<string, unknown> {
  return { jetbrains: { air: { fork: { version: 1, messageId } } } }
}

/** Other agents go on from the total of the session that was forked. */
export function forksFromNoCost(agent: InitializeResponse): boolean {
  return isClaudeCode(agent)
}

export function modelOf({ _meta }: Meta): string | undefined {
  return text.parse(_meta?.['_claude/model'])
}

export function outputOf({ _meta }: Meta): string {
  const output = _meta?.terminal_output_delta ?? _meta?.terminal_output
  return z.object({ data: z.string() }).safeParse(output).data?.data ?? ''
}

const refusalSchema = z.object({
  nonExecutionKind: text,
  toolResponse: z.object({ decisionReasonType: text }).optional().catch(undefined),
})

/** The agent's own word for why a call did not run. */
export function refusalOf({ _meta }: Meta): string | undefined {
  const { toolResponse, nonExecutionKind } = refusalSchema.safeParse(_meta?.claudeCode).data ?? {}
  return toolResponse?.decisionReasonType ?? nonExecutionKind
}
