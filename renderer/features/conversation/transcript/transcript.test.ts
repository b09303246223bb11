import { expect, test } from 'vitest'
import {
  fromPage,
  isExcerpt,
  withDelta,
  withEarlier,
  within,
  withLater,
  withNewer,
  withOnly,
  type Transcript,
} from './transcript'

const results = (...seqs: number[]): any[] =>
  seqs.map((seq) => ({ seq, kind: 'result', callId: `call-${seq}` }))
const page = (...seqs: number[]): any => ({
  entries: results(...seqs),
  items: [],
  pending: [],
  draft: null,
  outputs: {},
})
const seqs = (transcript?: Transcript) => transcript?.entries.map(({ seq }) => seq)
const loaded = fromPage(page(3, 4), null)

test('an entry that comes twice is kept once, and results are found by call', () => {
  const next = withNewer(loaded, results(4, 5), [])
  expect(seqs(next)).toEqual([3, 4, 5])
  expect(next?.results.get('call-5')).toMatchObject({ seq: 5 })
})

test('a gap before new entries is reported', () => {
  expect(withNewer(loaded, results(6), [])).toBeUndefined()
})

test('an earlier page is added only where it joins up', () => {
  const next = withEarlier(loaded, results(1, 2))
  expect(seqs(next)).toEqual([1, 2, 3, 4])
  expect(withEarlier(next, results(1, 2))).toBe(next)
})

test('after a reconnection, earlier entries stay unless there is a hole', () => {
  expect(seqs(fromPage(page(4, 5), loaded))).toEqual([3, 4, 5])
  expect(seqs(fromPage(page(6, 7), loaded))).toEqual([6, 7])
})

test('deltas build a draft, which ends with its reply or a null', () => {
  const streaming = withDelta(withDelta(loaded, { thinking: 'Hm', text: 'Oa' }), { thinking: '', text: 'k' })
  expect(withNewer(streaming, results(5), [])?.draft).toEqual({ thinking: 'Hm', text: 'Oak' })
  expect(withNewer(streaming, [{ seq: 5, kind: 'reply' } as any], [])?.draft).toBeNull()
  expect(withDelta(streaming, null).draft).toBeNull()
})

test('a run far back replaces the loaded entries, until later runs lead to the end again', () => {
  const newest = fromPage(page(8, 9), null)
  const excerpt = withOnly(newest, results(2, 3))
  expect([seqs(excerpt), isExcerpt(excerpt)]).toEqual([[2, 3], true])
  expect(withLater(excerpt, results(6, 7))).toBe(excerpt)
  const whole = withLater(excerpt, results(4, 5, 6, 7, 8, 9))
  expect([seqs(whole), isExcerpt(whole)]).toEqual([[2, 3, 4, 5, 6, 7, 8, 9], false])
})

test('neither new entries nor a reconnection move the reader of an excerpt', () => {
  const excerpt = withOnly(fromPage(page(8, 9), null), results(2, 3))
  for (const next of [withNewer(excerpt, results(10), []), fromPage(page(9, 10), excerpt)]) {
    expect([seqs(next), next?.lastSeq]).toEqual([[2, 3], 10])
  }
})

test('dropping entries forgets their results, and never parts a call from its result', () => {
  const kinds = ['reply', 'result', 'reply', 'hook', 'result', 'message', 'reply', 'result']
  const entries = kinds.map((kind, index): any => ({ kind, seq: index + 1, callId: `call-${index + 1}` }))
  const kept = within(withOnly(loaded, entries), 3, 4)
  expect([seqs(kept), [...kept.results.keys()], isExcerpt(kept)]).toEqual([[3, 4, 5], ['call-5'], true])
  expect(within(kept, 1, Infinity)).toBe(kept)
})
