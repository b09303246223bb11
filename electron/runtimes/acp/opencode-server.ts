// Over the protocol, OpenCode says nothing of what its subagents ask, are denied or cost. Its HTTP server does.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { request, type IncomingMessage } from 'node:http'
import { createServer, type AddressInfo } from 'node:net'
import { setTimeout as delay } from 'node:timers/promises'
import type { PermissionOption, ToolCall, ToolKind } from '@agentclientprotocol/sdk/unstable'
import { z } from 'zod'
import { conflict } from '#shared/errors'
import type { Program } from '../runtime'
import { isRefusal } from './calls'
import type { Conversation } from './conversation'
import { LIMITS } from './limits'
import { requestPermission } from './requests'

const HOST = '127.0.0.1'
/** A prompt can come just before its call's input. */
const INPUT_WAIT_MS = 5000

const KINDS = new Map<string, ToolKind>([
  ['bash', 'execute'],
  ['read', 'read'],
  ['edit', 'edit'],
  ['write', 'edit'],
  ['apply_patch', 'edit'],
  ['grep', 'search'],
  ['glob', 'search'],
  ['webfetch', 'fetch'],
])
const OPTIONS: PermissionOption[] = [
  { optionId: 'once', kind: 'allow_once', name: 'Allow once' },
  { optionId: 'reject', kind: 'reject_once', name: 'Reject' },
]

const text = z.string().optional().catch(undefined)
const count = z.number().nonnegative().transform(Math.round).catch(0)
const sessionID = z.string()
const callSchema = z.object({
  type: z.literal('tool'),
  sessionID,
  callID: z.string(),
  tool: z.string(),
  state: z.object({
    status: z.enum(['running', 'completed', 'error']),
    input: z.looseObject({}),
    output: text,
    error: text,
  }),
})
const stepSchema = z.object({
  type: z.literal('step-finish'),
  sessionID,
  cost: z.number().nonnegative(),
  tokens: z.object({
    input: count,
    output: count,
    reasoning: count,
    cache: z.object({ read: count, write: count }),
  }),
})
const promptSchema = z.object({
  id: z.string(),
  sessionID,
  permission: z.string(),
  metadata: z.looseObject({ files: z.array(z.looseObject({ filePath: text, movePath: text })).optional() }),
  tool: z.object({ callID: z.string() }).optional(),
})
const eventOf = <Type extends string, Shape extends z.ZodType>(
  type: Type,
  properties: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; properties: Shape }> =>
  z.object({ type: z.literal(type), properties })
const eventSchema = z.object({
  payload: z.discriminatedUnion('type', [
    eventOf('permission.asked', promptSchema),
    eventOf('permission.replied', z.object({ requestID: z.string() })),
    eventOf('session.status', z.object({ sessionID, status: z.object({ type: z.string() }) })),
    eventOf(
      'message.updated',
      z.object({ info: z.object({ sessionID, providerID: z.string(), modelID: z.string() }) }),
    ),
    eventOf('message.part.updated', z.object({ part: z.union([callSchema, stepSchema]) })),
  ]),
})
type Part = z.infer<typeof callSchema>
type Step = z.infer<typeof stepSchema>
type Prompt = z.infer<typeof promptSchema>
type ServerEvent = z.infer<typeof eventSchema>['payload']

export interface Server {
  port: number
  auth: string
}

/** OpenCode always listens, and by default lets anyone in. This puts it on a known port, behind a password. */
export async function withPrivateServer(program: Program): Promise<{ program: Program; server: Server }> {
  const probe = createServer().listen(0, HOST)
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  const [username, password] = ['treeline', randomUUID()]
  const command = [...program.command, '--hostname', HOST, '--port', String(port)]
  const env = { ...program.env, OPENCODE_SERVER_USERNAME: username, OPENCODE_SERVER_PASSWORD: password }
  return { program: { ...program, command, env }, server: { port, auth: `${username}:${password}` } }
}

/** Counts every request, and passes on as the lead's own each call of a subagent that asks or is denied. */
export class ServerEvents {
  readonly #server: Server
  readonly #conversation: Conversation
  readonly #leadId: string
  readonly #models = new Map<string, string>()
  readonly #calls = new Map<string, PromiseWithResolvers<Part> & { isShown?: true }>()
  readonly #prompts = new Map<string, AbortController>()

  constructor(server: Server, conversation: Conversation, leadId: string) {
    this.#server = server
    this.#conversation = conversation
    this.#leadId = leadId
  }

  /** For after the session is open, since a fork announces all that it copies. */
  async follow(): Promise<void> {
    const { connection } = this.#conversation.requests
    const response = await connection.promptly(this.#send('/global/event'))
    void this.#read(response)
      .catch(() => undefined)
      // If its process has ended too, that says more.
      .then(() => delay(2 * LIMITS.exitMs, undefined, { ref: false }))
      .then(() => connection.hang())
  }

  async #read(input: IncomingMessage): Promise<void> {
    for await (const line of this.#conversation.requests.connection.lines(input)) {
      const event = line.startsWith('data:') && eventSchema.safeParse(JSON.parse(line.slice(5))).data
      if (event) await this.#take(event.payload)
    }
  }

  async #take({ type, properties }: ServerEvent): Promise<void> {
    switch (type) {
      case 'permission.asked':
        if (properties.sessionID !== this.#leadId)
          this.#ask(properties).catch(() => this.#conversation.requests.connection.hang())
        return
      case 'permission.replied':
        return this.#prompts.get(properties.requestID)?.abort()
      case 'session.status':
        // So that a run does not end ahead of its last request's cost.
        if (properties.sessionID === this.#leadId)
          await this.#conversation.activity({ state: properties.status.type })
        return
      case 'message.updated': {
        const { info } = properties
        this.#models.set(info.sessionID, `${info.providerID}/${info.modelID}`)
        return
      }
      case 'message.part.updated': {
        const { part } = properties
        if (part.type === 'step-finish') await this.#count(part)
        else if (part.sessionID !== this.#leadId) await this.#progress(part)
      }
    }
  }

  #count({ sessionID, cost, tokens }: Step): Promise<void> {
    return this.#conversation.count({
      model: this.#models.get(sessionID) ?? 'unknown',
      inputTokens: tokens.input,
      outputTokens: tokens.output + tokens.reasoning,
      cacheReadTokens: tokens.cache.read,
      cacheWriteTokens: tokens.cache.write,
      costUsd: cost,
    })
  }

  async #progress(part: Part): Promise<void> {
    const { status, output, error } = part.state
    const toolCallId = idOf(part.sessionID, part.callID)
    if (status === 'running') {
      this.#callOf(toolCallId).resolve(part)
      return
    }
    const { isShown } = this.#calls.get(toolCallId) ?? {}
    this.#calls.delete(toolCallId)
    if (!isShown && !isRefusal(error ?? '')) return
    if (!isShown) await this.#show(part)
    await this.#conversation.update({
      sessionId: this.#leadId,
      update: {
        sessionUpdate: 'tool_call_update',
        toolCallId,
        status: status === 'error' ? 'failed' : 'completed',
        content: [{ type: 'content', content: { type: 'text', text: error ?? output ?? '' } }],
      },
    })
  }

  async #ask({ id, sessionID, permission, metadata, tool }: Prompt): Promise<void> {
    const { requests } = this.#conversation
    const withdrawn = new AbortController()
    this.#prompts.set(id, withdrawn)
    const toolCallId = idOf(sessionID, tool?.callID ?? id)
    const call = tool && this.#callOf(toolCallId)
    const part = call && (await Promise.race([call.promise, delay(INPUT_WAIT_MS, undefined, { ref: false })]))
    if (call && !call.isShown) {
      call.isShown = true
      if (part) await this.#show(part)
    }
    const toolCall = {
      toolCallId,
      title: permission,
      kind: KINDS.get(permission) ?? 'other',
      rawInput: metadata,
      locations: metadata.files
        ?.flatMap(({ filePath, movePath }) => [filePath, movePath])
        .flatMap((path) => (path ? { path } : [])),
    }
    const params = { sessionId: this.#leadId, toolCall, options: OPTIONS }
    const { outcome } = await requestPermission(requests, params, withdrawn.signal)
    this.#prompts.delete(id)
    if (withdrawn.signal.aborted) return
    const path = `/permission/${encodeURIComponent(id)}/reply`
    const query = new URLSearchParams({ directory: requests.judge.agent.cwd })
    const reply = 'optionId' in outcome ? outcome.optionId : 'reject'
    ;(await this.#send(`${path}?${query.toString()}`, { reply })).resume()
  }

  #show(part: Part): Promise<void> {
    const update = { ...toolCallOf(part), sessionUpdate: 'tool_call' } as const
    return this.#conversation.update({ sessionId: this.#leadId, update })
  }

  #callOf(toolCallId: string): PromiseWithResolvers<Part> & { isShown?: true } {
    const call = this.#calls.get(toolCallId) ?? Promise.withResolvers<Part>()
    this.#calls.set(toolCallId, call)
    return call
  }

  /** Not through `fetch`, which would take the user's proxy. */
  async #send(path: string, body?: object): Promise<IncomingMessage> {
    const { connection, judge } = this.#conversation.requests
    const sent = request({
      ...this.#server,
      host: HOST,
      path,
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json' },
      agent: false,
      signal: connection.signal,
    })
    sent.on('error', () => undefined).end(body && JSON.stringify(body))
    const [response] = (await once(sent, 'response')) as [IncomingMessage]
    // A prompt is gone once its subagent was stopped, or had another one refused.
    if (response.statusCode === 200 || (body && response.statusCode === 404)) return response
    throw conflict('acp.serverRefused', { agent: judge.title, status: String(response.statusCode) })
  }
}

function idOf(sessionId: string, callId: string): string {
  return `${sessionId}/${callId}`
}

function toolCallOf({ sessionID, callID, tool, state: { input } }: Part): ToolCall {
  const { filePath: path, oldString, newString = input.content } = input
  const isChange = typeof path === 'string' && typeof newString === 'string'
  const oldText = typeof oldString === 'string' ? oldString : null
  return {
    toolCallId: idOf(sessionID, callID),
    title: tool,
    kind: KINDS.get(tool) ?? 'other',
    rawInput: input,
    content: isChange ? [{ type: 'diff', path, oldText, newText: newString }] : [],
  }
}
