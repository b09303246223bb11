import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { join } from 'node:path'
import * as acp from '@agentclientprotocol/sdk/unstable'
import { ScriptedProcess } from './scripted-process'
import { ScriptedSession } from './scripted-session'

/** It stops with `end_turn`, or `cancelled` after a cancel, unless it gives another reason. It may throw a `RequestError`. */
export type ScriptedTurn = (session: ScriptedSession, prompt: string) => Promise<acp.StopReason | void>

/** `usual` is what the agent would have done. */
type Override = (
  params: any,
  context: { process: ScriptedProcess; client: acp.AgentContext; usual(): any },
) => unknown

export interface ScriptedAgentOptions {
  /** A prompt plays the first turn whose key it contains. With none, the agent says "Done." */
  turns?: Record<string, ScriptedTurn>
  /** Replaces fields of the answer to `initialize`, which otherwise offers everything. */
  offers?: Partial<acp.InitializeResponse>
  configOptions?: acp.SessionConfigOption[]
  /** Other answers to requests, by method. */
  on?: Record<string, Override>
}

export interface ScriptedAgent {
  /** An entry for `runtimes` in Treeline's settings. */
  runtime: { command: string[] }
  /** Every process that was started, oldest first. */
  processes: ScriptedProcess[]
  /** By id, each as it was last opened. */
  sessions: Map<string, ScriptedSession>
  /** The parameters of every message with this method, to any of the processes. */
  received(method: string): any[]
  /** The text of every prompt that it was sent. */
  prompts(): string[]
  /** The text of every prompt and steering message that it acted on. */
  heard: string[]
  close(): void
}

const OFFERS: acp.InitializeResponse = {
  protocolVersion: acp.PROTOCOL_VERSION,
  agentInfo: { name: 'scripted', version: '1.0.0' },
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    sessionCapabilities: { resume: {}, fork: {}, close: {} },
  },
  authMethods: [{ type: 'terminal', id: 'login', name: 'Sign in', args: ['login'] }],
  _meta: { steering: { supported: true } },
}

/** Like Claude Code, it starts in a mode that nobody chose. */
const CONFIG_OPTIONS = [
  select('mode', ['auto', 'default', 'acceptEdits', 'plan', 'dontAsk', 'bypassPermissions']),
  select('model', ['large', 'small']),
]

/** A config option whose category is its id, and which starts at its first value. */
export function select(id: string, values: string[]): acp.SessionConfigOption {
  const options = values.map((value) => ({ value, name: value }))
  return { type: 'select', id, name: id, category: id, currentValue: values[0]!, options }
}

/**
 * An ACP agent that a test steers. Its processes are real, but its script runs in the test's process and
 * remembers sessions across them, as an agent's files would.
 */
export async function serveScriptedAgent(options: ScriptedAgentOptions = {}): Promise<ScriptedAgent> {
  const processes: ScriptedProcess[] = []
  const sessions = new Map<string, ScriptedSession>()
  const heard: string[] = []
  const server = createServer({ allowHalfOpen: true, noDelay: true }, async (socket) => {
    const process = new ScriptedProcess(socket)
    await process.started
    processes.push(process)
    speak(process, { sessions, heard }, options)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const received = (method: string) =>
    processes.flatMap((each) =>
      each.received.filter((sent) => sent.method === method).map(({ params }) => params),
    )
  return {
    runtime: { command: [process.execPath, join(import.meta.dirname, 'puppet.mjs'), String(port)] },
    processes,
    sessions,
    heard,
    received,
    prompts: () => received('session/prompt').map(textOf),
    close() {
      server.close()
      for (const each of processes) each.close()
    },
  }
}

function speak(
  process: ScriptedProcess,
  { sessions, heard }: Pick<ScriptedAgent, 'sessions' | 'heard'>,
  { turns = {}, offers, configOptions = CONFIG_OPTIONS, on = {} }: ScriptedAgentOptions,
): void {
  const running = new Set<ScriptedSession>()
  const stored = (id: string) => {
    const session = sessions.get(id)
    if (!session) throw acp.RequestError.resourceNotFound(id)
    return session
  }
  const opened = (id: string) => {
    if (stored(id).process !== process) throw acp.RequestError.resourceNotFound(id)
    return stored(id)
  }
  const settingsOf = ({ config }: ScriptedSession) => ({
    configOptions: configOptions.map((option) => ({ ...option, currentValue: config[option.id] })),
  })
  const open = (sessionId: string, history: acp.SessionNotification[]) => {
    const session = new ScriptedSession(sessionId, client, process, history)
    session.config = Object.fromEntries(configOptions.map(({ id, currentValue }) => [id, currentValue]))
    sessions.set(sessionId, session)
    return { sessionId, ...settingsOf(session) }
  }

  const usual: Record<string, (params: any) => unknown> = {
    initialize: () => ({ ...OFFERS, ...offers }),
    'session/new': () => open(randomUUID(), []),
    'session/resume': ({ sessionId }) => open(sessionId, stored(sessionId).history),
    'session/fork': ({ sessionId }) => {
      const id = randomUUID()
      return open(id, JSON.parse(JSON.stringify(stored(sessionId).history).replaceAll(sessionId, id)))
    },
    async 'session/load'({ sessionId }) {
      const { history } = stored(sessionId)
      for (const notification of history) await client.notify('session/update', notification)
      return open(sessionId, history)
    },
    'session/close': ({ sessionId }) => (opened(sessionId).cancel(sessionId), {}),
    'session/set_config_option'({ sessionId, configId, value }) {
      opened(sessionId).config[configId] = value
      return settingsOf(opened(sessionId))
    },
    async 'session/prompt'(params) {
      const session = opened(params.sessionId)
      const text = textOf(params)
      heard.push(text)
      const content = { type: 'text' as const, text }
      session.history.push({
        sessionId: session.id,
        update: { sessionUpdate: 'user_message_chunk', content },
      })
      const turn =
        Object.entries(turns).find(([key]) => text.includes(key))?.[1] ?? (() => session.say('Done.'))
      let stopReason = 'end_turn'
      void session.cancelled.then(() => (stopReason = 'cancelled'))
      running.add(session)
      const given = await turn(session, text).finally(() => running.delete(session))
      return { stopReason: given ?? stopReason }
    },
    '_session/steering'(params) {
      const session = opened(params.sessionId)
      if (!running.has(session)) return { outcome: 'promptRequired', reason: 'noRunningTurn' }
      session.steered.push(textOf(params))
      heard.push(textOf(params))
      return { outcome: 'injected' }
    },
  }

  const app = acp.agent({ name: 'scripted' }).onNotification('session/cancel', ({ params }) => {
    for (const session of sessions.values()) session.cancel(params.sessionId)
  })
  for (const method of Object.keys({ ...usual, ...on })) {
    const answer = ({ params }: { params: unknown }) => {
      const context = { process, client, usual: () => usual[method]!(params) }
      return on[method] ? on[method](params, context) : context.usual()
    }
    // The SDK checks the parameters of the methods that it knows.
    if (method.startsWith('_')) app.onRequest(method, (params) => params, answer)
    else app.onRequest(method as any, answer as any)
  }
  const { client } = app.connect(process.stream)
}

function textOf({ prompt }: acp.PromptRequest): string {
  return prompt.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n')
}
