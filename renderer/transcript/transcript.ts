import type { ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { TranscriptPage } from '#shared/protocol'
import type { Draft, Entry, ResultEntry } from '#shared/transcript'
import { upsert } from '../overview/overview'

/** The loaded part of one agent's transcript: its newest entries, without gaps. */
export interface Transcript {
  entries: readonly Entry[]
  /** By call id. */
  results: ReadonlyMap<string, ResultEntry>
  items: ReadonlyMap<ItemId, Item>
  queued: readonly string[]
  draft: Draft | null
}

/** Earlier pages that are already loaded stay, if the new one joins up with them. */
export function fromPage(page: TranscriptPage, previous: Transcript | null): Transcript {
  const firstSeq = page.entries[0]?.seq ?? 1
  const earlier = previous?.entries.filter(({ seq }) => seq < firstSeq) ?? []
  const entries = [...(earlier.at(-1)?.seq === firstSeq - 1 ? earlier : []), ...page.entries]
  const { queued, draft } = page
  return {
    entries,
    results: withResults(new Map(), entries),
    items: new Map(page.items.map((item) => [item.id, item])),
    queued,
    draft,
  }
}

/** Undefined if entries are missing between the loaded ones and these. */
export function withNewer(
  transcript: Transcript,
  entries: readonly Entry[],
  queued: readonly string[],
): Transcript | undefined {
  const lastSeq = transcript.entries.at(-1)?.seq ?? 0
  const fresh = entries.filter(({ seq }) => seq > lastSeq)
  if (fresh[0] && fresh[0].seq !== lastSeq + 1) return undefined
  return {
    ...transcript,
    entries: [...transcript.entries, ...fresh],
    results: withResults(transcript.results, fresh),
    queued,
    draft: fresh.some(({ kind }) => kind === 'reply') ? null : transcript.draft,
  }
}

export function withEarlier(transcript: Transcript, entries: readonly Entry[]): Transcript {
  if (entries.at(-1)?.seq !== (transcript.entries[0]?.seq ?? 0) - 1) return transcript
  return {
    ...transcript,
    entries: [...entries, ...transcript.entries],
    results: withResults(transcript.results, entries),
  }
}

export function withDelta(transcript: Transcript, delta: Draft | null): Transcript {
  const { thinking = '', text = '' } = transcript.draft ?? {}
  return { ...transcript, draft: delta && { thinking: thinking + delta.thinking, text: text + delta.text } }
}

export function withItems(transcript: Transcript, items: readonly Item[]): Transcript {
  return items.length === 0 ? transcript : { ...transcript, items: upsert(transcript.items, items) }
}

function withResults(known: Transcript['results'], entries: readonly Entry[]): Transcript['results'] {
  const results = entries.filter((entry) => entry.kind === 'result')
  return results.length === 0
    ? known
    : new Map([...known, ...results.map((result) => [result.callId, result] as const)])
}
