import type { ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { TranscriptPage } from '#shared/protocol'
import type { Draft, Entry, ResultEntry } from '#shared/transcript'
import { upsert } from '../overview/overview'

/** The loaded part of one agent's transcript: a run of entries without gaps, as a rule the newest. */
export interface Transcript {
  entries: readonly Entry[]
  /** Of the newest entry that there is, loaded or not. */
  lastSeq: number
  /** By call id. */
  results: ReadonlyMap<string, ResultEntry>
  items: ReadonlyMap<ItemId, Item>
  queued: readonly string[]
  draft: Draft | null
}

/** Whether the loaded entries stop short of the newest, as they do after a jump far back. */
export function isExcerpt({ entries, lastSeq }: Transcript): boolean {
  return (entries.at(-1)?.seq ?? 0) < lastSeq
}

/** Earlier pages that are already loaded stay, if the new one joins up with them. So does an excerpt. */
export function fromPage(page: TranscriptPage, previous: Transcript | null): Transcript {
  const firstSeq = page.entries[0]?.seq ?? 1
  const earlier = previous?.entries.filter(({ seq }) => seq < firstSeq) ?? []
  const newest = [...(earlier.at(-1)?.seq === firstSeq - 1 ? earlier : []), ...page.entries]
  const entries = previous && isExcerpt(previous) ? previous.entries : newest
  const { queued, draft } = page
  return {
    entries,
    lastSeq: page.entries.at(-1)?.seq ?? 0,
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
  const { lastSeq } = transcript
  const fresh = entries.filter(({ seq }) => seq > lastSeq)
  if (fresh[0] && fresh[0].seq !== lastSeq + 1) return undefined
  return {
    ...transcript,
    entries: isExcerpt(transcript) ? transcript.entries : [...transcript.entries, ...fresh],
    lastSeq: fresh.at(-1)?.seq ?? lastSeq,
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

/** Any run of entries. It joins the loaded ones if it touches them, and takes their place if not. */
export function withRun(transcript: Transcript, run: readonly Entry[]): Transcript {
  const first = run[0]?.seq
  const last = run.at(-1)?.seq
  if (first === undefined || last === undefined) return transcript
  const before = transcript.entries.filter(({ seq }) => seq < first)
  const after = transcript.entries.filter(({ seq }) => seq > last)
  const entries = [
    ...(before.at(-1)?.seq === first - 1 ? before : []),
    ...run,
    ...(after[0]?.seq === last + 1 ? after : []),
  ]
  const lastSeq = Math.max(transcript.lastSeq, last)
  return { ...transcript, entries, lastSeq, results: withResults(new Map(), entries) }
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
