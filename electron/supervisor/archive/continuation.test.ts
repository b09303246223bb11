import { expect, test } from 'vitest'
import { textBlock, textResult, type EntryBody, type ReplyBlock } from '#shared/transcript'
import { NO_USAGE } from '#shared/usage'
import { continuableHistory, lastBranch } from './continuation'

const said = (text: string): EntryBody => ({ kind: 'message', origin: 'user', content: [textBlock(text)] })
const call = (id: string): ReplyBlock => ({ type: 'tool_use', id, name: 'Read', input: {} })
const part = (messageId: string, block: ReplyBlock): EntryBody => ({
  ...{ kind: 'reply', content: [block], model: 'claude-x', stopReason: null },
  request: { messageId, tokens: NO_USAGE },
})
const history = (...bodies: EntryBody[]) =>
  continuableHistory(bodies.map((body, index) => ({ ...body, seq: index + 1, at: 0 })))

test('a message is put together again, and each of its calls gets one result', () => {
  expect(
    history(
      said('Go'),
      part('m', { type: 'thinking', thinking: 'Hm', signature: 'foreign' }),
      part('m', textBlock(' ')),
      part('m', call('a')),
      textResult('a', 'ok', 'A'),
      part('m', call('b')),
      textResult('stray', 'ok', 'Of no call'),
      said(''),
    ),
  ).toMatchObject([
    said('Go'),
    { kind: 'reply', content: [call('a'), call('b')] },
    { callId: 'a', status: 'ok' },
    { callId: 'b', status: 'interrupted' },
    { origin: 'system' },
  ])
})

test('it starts with a message, and no call id is odd or repeated', () => {
  const entries = history(part('m', call('a')), part('n', call('a')), part('o', call('a b')))
  expect(entries[0]).toMatchObject({ kind: 'message' })
  expect(entries.flatMap((entry) => (entry.kind === 'result' ? [entry.callId] : []))).toEqual([
    'a',
    'imported_1',
    'imported_2',
  ])
})

test('a summary stands in for everything before it, unless it was rewound', async () => {
  const summary: EntryBody = { kind: 'compaction', trigger: 'auto', summary: 'In short', tokensBefore: 1 }
  async function* pages(...bodies: EntryBody[]) {
    yield* bodies.map((body, index) => [{ ...body, seq: index + 1, at: 0 }]).reverse()
  }
  const text = JSON.stringify(continuableHistory(await lastBranch(pages(said('Forgotten'), summary))))
  expect(text).toContain('In short')
  expect(text).not.toContain('Forgotten')
  const rewound = pages(said('First'), said('Rewound'), summary, { ...said('Kept'), skips: 2 })
  expect(await lastBranch(rewound)).toMatchObject([said('First'), said('Kept')])
})
