import type { HistoryEntry, SegmentEntry } from '#shared/transcript'
import type { Ticket } from '../../native-host'
import { buildRequest, group, type RequestBody } from './messages'

/** The user messages that carry a cache mark, and the replies before them. */
const CHANGING_MESSAGES = 4
const GROWTH = 1.5

export function encodeRequest(body: RequestBody): Buffer {
  return Buffer.from(toJson({ ...body, stream: true }))
}

/**
 * Encodes a growing conversation's requests, at a cost that does not grow with it. Each is the bytes that were
 * kept, which are the prompt, the tools and the messages that can no longer change, and then the rest.
 */
export class HistoryEncoder {
  #segment: SegmentEntry | undefined
  #history: readonly HistoryEntry[] | undefined
  #buffer = Buffer.alloc(0)
  #keptBytes = 0
  #keptEntries = 0

  /** The bytes hold until the next call. A history that has not simply grown must be another array. */
  encode(
    segment: SegmentEntry,
    history: readonly HistoryEntry[],
    segmentStart: number,
    ticket: Ticket,
  ): Buffer {
    if (segment !== this.#segment || history !== this.#history) {
      this.#segment = segment
      this.#history = history
      this.#keptBytes = this.#keptEntries = 0
    }
    const recent = group(history.slice(this.#keptEntries), segmentStart - this.#keptEntries)
    const { system, tools, messages, ...options } = buildRequest(segment, recent.messages, ticket)
    if (this.#keptBytes === 0) this.#keep(`${toJson({ system, tools }).slice(0, -1)},"messages":[`)

    // Grouping can start again only at a reply, which sets the order of the results after it.
    const kept = messages.findLastIndex(
      ({ role }, index) => role === 'assistant' && index <= messages.length - CHANGING_MESSAGES,
    )
    for (const message of messages.splice(0, kept)) this.#keep(`${toJson(message)},`)
    if (kept > 0) this.#keptEntries += recent.starts[kept] ?? 0

    const end = this.#write(`${toJson(messages).slice(1)},${toJson({ ...options, stream: true }).slice(1)}`)
    return this.#buffer.subarray(0, end)
  }

  #keep(text: string): void {
    this.#keptBytes = this.#write(text)
  }

  /** Puts text after what is kept, and gives where it ends. */
  #write(text: string): number {
    const end = this.#keptBytes + Buffer.byteLength(text)
    if (end > this.#buffer.length) {
      const larger = Buffer.allocUnsafeSlow(Math.ceil(end * GROWTH))
      this.#buffer.copy(larger, 0, 0, this.#keptBytes)
      this.#buffer = larger
    }
    this.#buffer.write(text, this.#keptBytes)
    return end
  }
}

/**
 * The API rejects half a surrogate pair anywhere in a request, and would go on rejecting it in every later
 * one. JSON.stringify escapes only the halves that are alone.
 */
function toJson(value: object): string {
  const json = JSON.stringify(value)
  if (!json.includes('\\ud')) return json
  return json.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape === '\\\\' ? escape : '\ufffd'))
}
