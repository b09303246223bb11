import type { AgentId } from '#shared/ids'
import type { Params, Results } from '#shared/methods'
import type { EventFrame, TranscriptPage } from '#shared/protocol'
import type { Caller } from '../server/router'
import type { Link } from './link'

interface Followed {
  callers: Set<Caller>
  /** The last entry that they all have. */
  seq: number
}

/** Shares one link's subscriptions among the clients here, and carries them over a lost connection. */
export class Subscriptions {
  readonly #link: Link
  readonly #transcripts = new Map<AgentId, Followed>()
  readonly #callers = new Set<Caller>()

  constructor(link: Link) {
    this.#link = link
    link.on('event', (frame) => this.#pass(frame))
    link.on('connected', () => {
      // If the connection is lost again, the next one catches up.
      for (const [id, { seq }] of this.#transcripts) this.#catchUp(id, seq).catch(() => undefined)
      for (const id of [...this.#callers].flatMap(({ commandsOf }) => [...commandsOf])) {
        if (!link.mirror.has(id)) continue
        link.call('commands.subscribe', { id }).catch(() => undefined)
        this.#pass({ event: 'commands', data: { sessionId: id } })
      }
    })
  }

  async followTranscript(params: Params<'transcript.subscribe'>, caller: Caller): Promise<TranscriptPage> {
    const page = await this.#link.call('transcript.subscribe', params)
    const { agentId, entries } = page
    const followed = this.#transcripts.get(agentId) ?? { callers: new Set(), seq: entries.at(-1)?.seq ?? 0 }
    this.#transcripts.set(agentId, followed)
    followed.callers.add(caller)
    this.#admit(caller)
    return page
  }

  leaveTranscript(id: AgentId, caller: Caller): void {
    const callers = this.#transcripts.get(id)?.callers
    if (!callers?.delete(caller) || callers.size > 0) return
    this.#transcripts.delete(id)
    // A lost connection has ended it already.
    this.#link.call('transcript.unsubscribe', { id }).catch(() => undefined)
  }

  async followCommands(id: string, caller: Caller): Promise<Results['commands.subscribe']> {
    const link = this.#link
    const [session, commands] = await Promise.all([
      link.call('sessions.get', { id }),
      link.call('commands.subscribe', { id }),
    ])
    caller.followCommands(session.id)
    this.#admit(caller)
    return commands
  }

  #admit(caller: Caller): void {
    const leave = (): void => {
      this.#callers.delete(caller)
      for (const id of this.#transcripts.keys()) this.leaveTranscript(id, caller)
    }
    if (!this.#callers.has(caller)) caller.signal.addEventListener('abort', leave)
    this.#callers.add(caller)
    if (caller.signal.aborted) leave()
  }

  #pass(frame: EventFrame): void {
    if (frame.event === 'commands') {
      for (const caller of this.#callers) if (caller.commandsOf.has(frame.data.sessionId)) caller.send(frame)
    } else if (frame.event === 'entries' || frame.event === 'delta' || frame.event === 'output') {
      const followed = this.#transcripts.get(frame.data.agentId)
      if (!followed) return
      if (frame.event === 'entries') followed.seq = frame.data.entries.at(-1)?.seq ?? followed.seq
      for (const caller of followed.callers) caller.send(frame)
    }
  }

  async #catchUp(agentId: AgentId, after: number): Promise<void> {
    const page = await this.#link.call('transcript.subscribe', { id: agentId, after })
    const { entries, pending, queued, draft, outputs } = page
    this.#pass({ event: 'entries', data: { agentId, entries, pending, queued } })
    this.#pass({ event: 'delta', data: { agentId, delta: null } })
    if (draft) this.#pass({ event: 'delta', data: { agentId, delta: draft } })
    for (const [callId, output] of Object.entries(outputs))
      this.#pass({ event: 'output', data: { agentId, callId, patch: { ...output, from: output.first } } })
  }
}
