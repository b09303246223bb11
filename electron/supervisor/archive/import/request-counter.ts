import { hash } from 'node:crypto'
import { billedParts, countsMore, type ApiUsage, type BilledPart } from '#shared/billing'
import type { AgentId } from '#shared/ids'
import { promptTokens } from '#shared/usage'
import type { ImportedRequest } from '../../store/requests'

/** The API's own ids are long and random. A gateway may count up from 1 in every session, or give one id to all. */
const RANDOM_ID = /^(?!.*00000).*[A-Za-z\d-]{20}$/

interface ReplyLine extends Pick<ImportedRequest, 'agentId' | 'share' | 'madeIn'> {
  messageId: string
  requestId?: string
  /** The line's `digestOf`. */
  digest: number
  /** A fork repeats such a line of its parent's. */
  startsAgent: boolean
  model: string
  usage: ApiUsage | undefined
  at: number
}

export interface Message {
  /** Its id, with a number after it if an earlier message had the same. */
  id: string
  request: ImportedRequest
  requestId: string | undefined
}

/** What came between two lines of a reply. Tool results can come in the middle of one message. */
type Gap = 'none' | 'results' | 'message'

/**
 * Groups a session's reply lines into requests. A message spans several lines, and the early ones count only
 * part of it.
 */
export class RequestCounter {
  readonly #byId = new Map<string, Message[]>()
  /** The first line with each id and digest. */
  readonly #byLine = new Map<string, { message: Message; at: number }>()
  /** The digest of the latest line that each agent was given. */
  readonly #given = new Map<AgentId, number>()
  /** Each agent's latest. */
  readonly #open = new Map<AgentId, { messageId: string; message: Message; gap: Gap }>()
  readonly #keys = new Set<string>()
  readonly #changed = new Map<string, ImportedRequest>()

  /** Gives the message that the line is part of. It belongs to the agent in whose file it first appeared. */
  count(line: ReplyLine): Message {
    const { agentId, messageId, digest, at } = line
    const parts = line.usage ? billedParts(line.usage, line.model) : []
    const mark = `${messageId} ${digest}`
    const first = this.#byLine.get(mark)
    const isRepeat =
      first && first.message.request.agentId !== agentId && (first.at === at || line.startsAgent)
    const message = isRepeat ? first.message : (this.#find(line, parts) ?? this.#begin(line, parts))
    if (!first) this.#byLine.set(mark, { message, at })
    this.#open.set(agentId, { messageId, message, gap: 'none' })
    const { request } = message
    if (countsMore(parts, request.parts)) {
      Object.assign(request, { parts, endedAt: Math.max(at, request.endedAt) })
      this.add(request)
    }
    return message
  }

  /** Notes a user line, which may end the agent's current reply. */
  interrupt(agentId: AgentId, gap: Exclude<Gap, 'none'>, digest: number): void {
    this.#given.set(agentId, digest)
    const open = this.#open.get(agentId)
    if (open && open.gap !== 'message') open.gap = gap
  }

  add(request: ImportedRequest): void {
    this.#changed.set(request.key, request)
  }

  /** The requests that are new or have grown since the last call. */
  takeChanged(): ImportedRequest[] {
    const changed = [...this.#changed.values()].map((request) => ({ ...request }))
    this.#changed.clear()
    return changed
  }

  #find({ agentId, messageId, requestId }: ReplyLine, parts: BilledPart[]): Message | undefined {
    // Each request of a conversation reads more than the one before it.
    const readsTheSame = ({ request }: Message): boolean => promptOf(request.parts) === promptOf(parts)
    const open = this.#open.get(agentId)
    if (open?.messageId === messageId) {
      const { message, gap } = open
      const isSameRequest = requestId && message.requestId ? requestId === message.requestId : undefined
      const continues = gap === 'none' || (gap === 'results' && readsTheSame(message))
      if (gap !== 'message' && (isSameRequest ?? continues)) return message
      if (isSameRequest === false) return undefined
    }
    return RANDOM_ID.test(messageId) ? this.#byId.get(messageId)?.find(readsTheSame) : undefined
  }

  #begin(line: ReplyLine, parts: BilledPart[]): Message {
    const { agentId, messageId, requestId, digest, share, madeIn, at } = line
    const sameId = this.#byId.get(messageId) ?? []
    // If the id may not be unique, the key also takes in everything that a fork copies unchanged.
    const isUnique = RANDOM_ID.test(messageId) && sameId.length === 0
    const context = isUnique ? [] : [at, digest, this.#given.get(agentId)]
    let key = hash('sha1', [messageId, promptOf(parts), ...context].join(), 'base64url')
    if (this.#keys.has(key)) key += String(sameId.length)
    this.#keys.add(key)
    const message = {
      id: sameId.length === 0 ? messageId : `${messageId}_${sameId.length + 1}`,
      requestId,
      request: { key, agentId, share, madeIn, parts: [], startedAt: at, endedAt: at },
    }
    sameId.push(message)
    this.#byId.set(messageId, sameId)
    return message
  }
}

function promptOf([answer]: BilledPart[]): number {
  return answer ? promptTokens(answer) : 0
}
