import { patched, type Output, type OutputPatch } from '#shared/commands'
import type { PendingMessage, TranscriptPage } from '#shared/protocol'
import type { AgentId, ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { jumpsIn, type Jump } from '#shared/rewind'
import type { Draft, Entry, ResultEntry } from '#shared/transcript'
import { upsert } from '../../../data/overview/overview'

/** The loaded part of one agent's transcript: a run of entries without gaps, as a rule the newest. */
export interface Transcript {
  entries: readonly Entry[]
  /** The number of the newest entry, loaded or not. */
  lastSeq: number
  /** By call id. */
  results: ReadonlyMap<string, ResultEntry>
  items: ReadonlyMap<ItemId, Item>
  pending: readonly PendingMessage[]
  draft: Draft | null
  /** What calls have printed, by call id, until a result holds that. */
  outputs: ReadonlyMap<string, Output>
  jumps: readonly Jump[]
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
  const { pending, draft } = page
  return {
    entries,
    lastSeq: page.entries.at(-1)?.seq ?? 0,
    results: withResults(new Map(), entries),
    items: new Map(page.items.map((item) => [item.id, item])),
    pending,
    draft,
    outputs: new Map(Object.entries(page.outputs)),
    jumps: page.jumps,
  }
}

/** Undefined if entries are missing between the loaded ones and these. */
export function withNewer(
  transcript: Transcript,
  entries: readonly Entry[],
  pending: readonly PendingMessage[],
): Transcript | undefined {
  const { lastSeq } = transcript
  const fresh = entries.filter(({ seq }) => seq > lastSeq)
  if (fresh[0] && fresh[0].seq !== lastSeq + 1) return undefined
  const jumps = jumpsIn(fresh)
  return {
    ...transcript,
    entries: isExcerpt(transcript) ? transcript.entries : [...transcript.entries, ...fresh],
    lastSeq: fresh.at(-1)?.seq ?? lastSeq,
    results: isExcerpt(transcript) ? transcript.results : withResults(transcript.results, fresh),
    pending,
    jumps: jumps.length > 0 ? [...transcript.jumps, ...jumps] : transcript.jumps,
    draft: fresh.some(({ kind }) => kind === 'reply') ? null : transcript.draft,
    outputs: withoutFinished(transcript.outputs, fresh),
  }
}

/** A result is shown with its call, and a segment's tools in the details. */
export function hasRow({ kind }: Entry): boolean {
  return kind !== 'result' && kind !== 'segment'
}

/** An id that is unique across agents. */
export function entryId(agentId: AgentId, seq: number): string {
  return `${agentId} ${seq}`
}

export function withEarlier(transcript: Transcript, entries: readonly Entry[]): Transcript {
  if (entries.at(-1)?.seq !== (transcript.entries[0]?.seq ?? 0) - 1) return transcript
  return {
    ...transcript,
    entries: [...entries, ...transcript.entries],
    results: withResults(transcript.results, entries),
  }
}

export function withLater(transcript: Transcript, entries: readonly Entry[]): Transcript {
  if (entries[0]?.seq !== (transcript.entries.at(-1)?.seq ?? 0) + 1) return transcript
  return withOnly(transcript, [...transcript.entries, ...entries])
}

/** Any run of entries, in place of the loaded ones. */
export function withOnly(transcript: Transcript, entries: readonly Entry[]): Transcript {
  const lastSeq = Math.max(transcript.lastSeq, entries.at(-1)?.seq ?? 0)
  return { ...transcript, entries, lastSeq, results: withResults(new Map(), entries) }
}

/** Drops the entries before `from`, and those from `until` on unless a call that stays has its result there. */
export function within(transcript: Transcript, from: number, until: number): Transcript {
  const { entries } = transcript
  const nextReply = entries.find(({ seq, kind }) => seq >= until && kind === 'reply')?.seq ?? Infinity
  const lastResult = entries.findLast(({ seq, kind }) => seq < nextReply && kind === 'result')?.seq ?? 0
  const kept = entries.filter(({ seq }) => seq >= from && (seq < until || seq <= lastResult))
  return kept.length === entries.length ? transcript : withOnly(transcript, kept)
}

export function withDelta(transcript: Transcript, delta: Draft | null): Transcript {
  const { thinking = '', text = '' } = transcript.draft ?? {}
  return { ...transcript, draft: delta && { thinking: thinking + delta.thinking, text: text + delta.text } }
}

export function withOutput(transcript: Transcript, callId: string, patch: OutputPatch): Transcript {
  const { outputs } = transcript
  return { ...transcript, outputs: new Map(outputs).set(callId, patched(outputs.get(callId), patch)) }
}

function withoutFinished(outputs: Transcript['outputs'], entries: readonly Entry[]): Transcript['outputs'] {
  const isFinished = (id: string): boolean =>
    entries.some((entry) => entry.kind === 'result' && entry.callId === id)
  return new Map([...outputs].filter(([id]) => !isFinished(id)))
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
