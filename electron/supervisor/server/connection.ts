import type { Logger } from 'pino'
import type { WebSocket } from 'ws'
import type { ArchiveStatus } from '#shared/archive'
import type { AgentId, SessionId } from '#shared/ids'
import {
  requestFrameSchema,
  type Change,
  type Events,
  type RequestFrame,
  type ServerFrame,
} from '#shared/protocol'
import type { Draft } from '#shared/transcript'
import type { Commands } from '../agents/commands'
import type { Runs } from '../agents/runs'
import type { Views } from '../agents/views'
import type { Archive } from '../archive/archive'
import type { Store } from '../store/store'
import type { StoreChange } from '../store/table'
import type { Feed } from './feed'
import type { Caller, Router } from './router'

/** A client this far behind has stopped reading. It can take a new overview when it comes back. */
const MAX_BACKLOG_BYTES = 128 * 1024 * 1024

interface Dependencies {
  store: Store
  runs: Runs
  commands: Commands
  views: Views
  feed: Feed
  archive: Archive
  log: Logger
}

/** One client's socket and subscriptions. */
export class Connection implements Caller {
  readonly transcripts = new Set<AgentId>()
  /** A client follows one session's commands at a time, but a peer speaks for many clients. */
  readonly commandsOf = new Set<SessionId>()
  #isPeer = false
  readonly #closed = new AbortController()
  readonly signal = this.#closed.signal
  readonly #socket: WebSocket
  readonly #deps: Dependencies

  constructor(socket: WebSocket, deps: Dependencies, router: Router) {
    this.#socket = socket
    this.#deps = deps
    const { store, runs, commands, feed, archive, log } = deps
    store.on('change', this.#sendEntries)
    runs.setMaxListeners(0).on('delta', this.#sendDelta).on('output', this.#sendOutput)
    commands.on('change', this.#sendCommands)
    archive.on('status', this.#sendArchive)
    socket.on('error', (error) => log.warn({ err: error }, 'dropped a client'))
    socket.once('close', () => {
      store.off('change', this.#sendEntries)
      runs.off('delta', this.#sendDelta).off('output', this.#sendOutput)
      commands.off('change', this.#sendCommands)
      feed.off('change', this.#sendChange).off('relayed', this.#sendChange)
      archive.off('status', this.#sendArchive)
      this.#closed.abort()
    })
    socket.on('message', (data: Buffer) => {
      const request = parseRequest(data)
      if (request) router.answer(request, this)
      else
        this.send({
          id: null,
          error: { code: 'invalid', message: 'A frame must be JSON: {id, method, params}.' },
        })
    })
  }

  followOverview({ isPeer }: { isPeer: boolean }): void {
    const { feed } = this.#deps
    this.#isPeer = isPeer
    feed.off('change', this.#sendChange).on('change', this.#sendChange).off('relayed', this.#sendChange)
    if (!isPeer) feed.on('relayed', this.#sendChange)
  }

  followCommands(id: SessionId): void {
    if (!this.#isPeer) this.commandsOf.clear()
    this.commandsOf.add(id)
  }

  send(frame: ServerFrame): void {
    if (this.#socket.readyState !== this.#socket.OPEN) return
    if (this.#socket.bufferedAmount > MAX_BACKLOG_BYTES) {
      this.#deps.log.warn('dropped a client that stopped reading')
      this.#socket.terminate()
    } else {
      this.#socket.send(JSON.stringify(frame))
    }
  }

  readonly #sendChange = (data: Change): void => this.send({ event: 'change', data })

  readonly #sendArchive = (data: ArchiveStatus): void => this.send({ event: 'archive', data })

  readonly #sendEntries = (change: StoreChange): void => {
    if (!change.agentId || !this.transcripts.has(change.agentId)) return
    const { agentId, entries } = change
    if (!entries) return
    this.send({ event: 'entries', data: { agentId, entries, ...this.#deps.views.unread(agentId) } })
  }

  readonly #sendOutput = (data: Events['output']): void => {
    if (this.transcripts.has(data.agentId)) this.send({ event: 'output', data })
  }

  readonly #sendCommands = (sessionId: SessionId): void => {
    if (this.commandsOf.has(sessionId)) this.send({ event: 'commands', data: { sessionId } })
  }

  readonly #sendDelta = (agentId: AgentId, delta: Draft | null): void => {
    if (this.transcripts.has(agentId)) this.send({ event: 'delta', data: { agentId, delta } })
  }
}

function parseRequest(data: Buffer): RequestFrame | undefined {
  try {
    return requestFrameSchema.parse(JSON.parse(data.toString()))
  } catch {
    return undefined
  }
}
