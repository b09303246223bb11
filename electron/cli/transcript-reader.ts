import type { Client } from '#shared/client'
import type { TranscriptPage } from '#shared/protocol'
import type { Entry } from '#shared/transcript'

/** Hands over an agent's entries in order and once each, over however many connections it takes. */
export class TranscriptReader {
  readonly #id: string
  readonly #onEntry: (entry: Entry) => void
  #lastSeq = 0

  constructor(id: string, onEntry: (entry: Entry) => void) {
    this.#id = id
    this.#onEntry = onEntry
  }

  /** Hands over the entries so far. */
  async read(client: Client): Promise<void> {
    await this.#catchUp(client, await client.call('transcript.read', { id: this.#id }))
  }

  /** Hands over the entries so far, and from then on each new one for as long as `client` lasts. */
  async follow(client: Client): Promise<void> {
    const early: Entry[][] = []
    const stopHolding = client.on('entries', ({ entries }) => early.push(entries))
    await this.#catchUp(client, await client.call('transcript.subscribe', { id: this.#id }))
    stopHolding()
    this.#handOver(early.flat())
    client.on('entries', ({ entries }) => this.#handOver(entries))
  }

  async #catchUp(client: Client, newest: TranscriptPage): Promise<void> {
    const pages = [newest.entries]
    let before = newest.entries[0]?.seq ?? 0
    while (before > this.#lastSeq + 1) {
      const { entries } = await client.call('transcript.read', { id: newest.agentId, before })
      pages.unshift(entries)
      before = entries[0]?.seq ?? 0
    }
    this.#handOver(pages.flat())
  }

  #handOver(entries: Entry[]): void {
    for (const entry of entries) {
      if (entry.seq <= this.#lastSeq) continue
      this.#lastSeq = entry.seq
      this.#onEntry(entry)
    }
  }
}
