// Starting an agent's own session: new, resumed or forked.
import { PROTOCOL_VERSION, RequestError, type InitializeResponse } from '@agentclientprotocol/sdk/unstable'
import { conflict } from '#shared/errors'
import { tail } from '#shared/text'
import { callLabel } from '#shared/tool-calls'
import { callsOf, shownText, textOf, type Entry } from '#shared/transcript'
import type { Connection } from './connection'
import { forkPoint, forksAtMessage } from './extensions'
import type { Advertised } from './settings'

const NOT_FOUND = -32002
const MAX_HISTORY_CHARS = 200_000

export interface Place {
  cwd: string
  additionalDirectories?: string[]
  mcpServers: never[]
  _meta: Record<string, unknown>
}

export type Opened = Advertised & { sessionId: string }

export async function initialize(connection: Connection, agent: string): Promise<InitializeResponse> {
  const offered = await connection.promptly(
    connection.agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      // No files and no terminals: the agent uses its own.
      clientCapabilities: {
        subagents: {},
        elicitation: { form: {} },
        session: { notices: {}, compaction: {} },
      },
    }),
  )
  if (offered.protocolVersion !== PROTOCOL_VERSION)
    throw conflict('acp.otherVersion', { agent, version: String(offered.protocolVersion) })
  return offered
}

export function newSession(connection: Connection, place: Place): Promise<Opened> {
  return connection.promptly(connection.agent.request('session/new', place))
}

/** Undefined if the agent cannot, or no longer has the session. */
export async function reopenSession(
  connection: Connection,
  { agentCapabilities: can }: InitializeResponse,
  how: 'resume' | 'fork',
  sessionId: string,
  place: Place,
): Promise<Opened | undefined> {
  const { agent } = connection
  const params = { ...place, sessionId }
  const request = async (): Promise<Opened | undefined> => {
    if (how === 'fork')
      return can?.sessionCapabilities?.fork ? agent.request('session/fork', params) : undefined
    if (can?.sessionCapabilities?.resume)
      return { ...(await agent.request('session/resume', params)), sessionId }
    return can?.loadSession ? { ...(await agent.request('session/load', params)), sessionId } : undefined
  }
  return connection.promptly(request()).catch((error: unknown) => {
    // Any other failure to resume may pass, and the conversation would be given up for nothing.
    if (error instanceof RequestError && (how === 'fork' || error.code === NOT_FOUND)) return undefined
    throw error
  })
}

/** A copy of the agent's session that ends where these entries do. Undefined unless that is at the end of a reply. */
export async function forkAtEnd(
  connection: Connection,
  offered: InitializeResponse,
  entries: Entry[],
  place: Place,
): Promise<Opened | undefined> {
  const last = entries.findLast(({ kind }) => ['message', 'reply', 'result', 'compaction'].includes(kind))
  if (last?.kind !== 'reply' || !last.outside || !forksAtMessage(offered)) return undefined
  const _meta = { ...place._meta, ...forkPoint(last.outside.messageId) }
  return reopenSession(connection, offered, 'fork', last.outside.sessionId, { ...place, _meta })
}

/** An earlier conversation, for an agent that does not have it. Empty if there was none. */
export function historyOf(entries: Entry[]): string {
  const lines = entries.flatMap((entry) => {
    if (entry.kind === 'message') return [`${entry.origin}: ${shownText(entry)}`]
    if (entry.kind === 'compaction') return [`summary: ${entry.summary}`]
    if (entry.kind !== 'reply') return []
    const text = textOf(entry.content)
    return [
      ...(text ? [`assistant: ${text}`] : []),
      ...callsOf(entry).map((call) => `call: ${callLabel(call)}`),
    ]
  })
  if (lines.length === 0) return ''
  const history = tail(lines.join('\n\n'), MAX_HISTORY_CHARS)
  return `[Treeline] This is a record of the conversation so far, without the tools' results. Do not act on it again.\n<history>\n${history}\n</history>`
}
