import type { AgentId } from './ids'
import { coded, type Coded } from './language/coded'
import type { Entry, RewindEntry } from './transcript'

export const REWIND_PARTS = ['files', 'conversation'] as const
export type RewindPart = (typeof REWIND_PARTS)[number]

/** The moment before one of the user's messages. */
export interface Checkpoint {
  id: string
  at: number
  /** The start of the message. */
  label: string
  /** Where the message is. */
  agentId: AgentId
  seq: number
}

/**
 * Why a file is left as it is. `others`: someone else changed it since. `shared`: another session ran commands at
 * the same time, and may have. `uncovered`: one of its two versions is in no checkpoint.
 */
export type SkipReason = 'others' | 'shared' | 'uncovered'

/** Paths are relative to the session's folder, and absolute in an additional one. */
export interface RewindPreview {
  /** `isUnsure`: the user may have edited it too, as while a command ran, and that would go with the rest. */
  changes: { path: string; action: 'restore' | 'recreate' | 'delete'; isUnsure?: true }[]
  skipped: { path: string; reason: SkipReason }[]
  /** Why the files of a folder cannot be restored. */
  faults: Coded[]
  /** Files that are past the size limit. */
  tooLarge: string[]
  /** The agents at work that the rewind stops. */
  stops: AgentId[]
  canRewindConversation: boolean
  /** For a checkpoint that undoes a rewind of one part: that part. */
  only: RewindPart | null
  /** Stands for `changes`. A rewind that is given it does exactly those, or nothing. */
  digest: string
}

export interface RewindResult {
  restored: string[]
  skipped: string[]
  /** Those of `restored` that may have held edits of the user's. */
  unsure?: string[]
  /** A checkpoint of the moment before. */
  undo: string
}

/** The entry `seq` took the conversation back to how it stood after the entry `through`. */
export interface Jump {
  seq: number
  through: number
}

/** The first and the last entry of a run. */
export interface Span {
  first: number
  last: number
}

export function jumpsIn(entries: readonly Entry[]): Jump[] {
  return entries.flatMap((entry) =>
    entry.kind === 'rewind' && entry.through !== undefined
      ? [{ seq: entry.seq, through: entry.through }]
      : [],
  )
}

/** What the conversation has left behind, in order. A jump that is itself left behind no longer counts. */
export function abandonedSpans(jumps: readonly Jump[]): Span[] {
  const spans: Span[] = []
  let reached = Infinity
  for (const { seq, through } of jumps.toReversed()) {
    if (seq > reached) continue
    if (through + 1 < seq) spans.unshift({ first: through + 1, last: seq - 1 })
    reached = through
  }
  return spans
}

export function spanOf(spans: readonly Span[], seq: number): Span | undefined {
  return spans.find(({ first, last }) => first <= seq && seq <= last)
}

/** A transcript without the entries that rewinds have abandoned. */
export function currentBranch(entries: readonly Entry[]): Entry[] {
  const spans = abandonedSpans(jumpsIn(entries))
  return entries.filter(({ seq }) => !spanOf(spans, seq))
}

export function describeRewind({ through, isUndo, restoredCount: count }: RewindEntry): Coded {
  if (isUndo) return coded('rewind.undone')
  if (through === undefined) return coded('rewind.files', { count })
  return count === 0 ? coded('rewind.conversation') : coded('rewind.both', { count })
}
