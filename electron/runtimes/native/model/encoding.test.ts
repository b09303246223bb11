import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { textBlock, textResult, type HistoryEntry, type SegmentEntry } from '#shared/transcript'
import type { Ticket } from '../../native-host'
import { encodeRequest, HistoryEncoder } from './encoding'
import { buildRequest, toMessages } from './messages'

const ticketFor = (modelId: string) =>
  ({ modelId, model: { maxOutputTokens: 100, adaptive: modelId === 'new' }, effort: null }) as Ticket

const text = fc.constantFrom(
  '',
  ' \n',
  'oak',
  '참나무 🌳',
  'half \ud83c',
  '\\ud83c "}]}',
  'long '.repeat(500),
)
const id = fc.constantFrom('a', 'b', 'c')
const block = fc.oneof(
  text.map(textBlock),
  text.map((thinking) => ({ type: 'thinking', thinking, signature: 's' })),
  id.map((id) => ({ type: 'tool_use', id, name: 'Read', input: {} })),
)
const entry = fc.oneof(
  text.map((said) => ({ kind: 'message', origin: 'user', content: [textBlock(said)] })),
  fc.array(block, { maxLength: 3 }).map((content) => ({ kind: 'reply', content })),
  fc.tuple(id, text).map(([id, said]) => textResult(id, 'ok', said)),
) as fc.Arbitrary<HistoryEntry>
const step = fc.record({
  entries: fc.array(entry, { maxLength: 5 }),
  change: fc.oneof({ arbitrary: fc.constant(''), weight: 8 }, fc.constantFrom('segment', 'compaction')),
  model: fc.constantFrom('old', 'new'),
})

test('kept bytes give the same request as encoding it all, whatever the history goes through', async () => {
  await fc.assert(
    fc.property(fc.array(step, { maxLength: 25, size: 'max' }), (steps) => {
      const encoder = new HistoryEncoder()
      let segment: SegmentEntry = { kind: 'segment', system: ['Be brief.'], tools: [] }
      let history: HistoryEntry[] = []
      let start = 0
      for (const { entries, change, model } of steps) {
        const tool = {
          name: `Tool${history.length}`,
          description: '',
          input_schema: { type: 'object' },
        } as const
        if (change === 'segment') segment = { ...segment, tools: [tool] }
        if (change === 'compaction') history = history.slice(-2)
        if (change) start = history.length
        history.push(...entries)
        const ticket = ticketFor(model)
        const plain = encodeRequest(buildRequest(segment, toMessages(history, start), ticket))
        const sent = encoder.encode(segment, history, start, ticket)
        expect(JSON.parse(sent.toString())).toEqual(JSON.parse(plain.toString()))
      }
    }),
  )
})

test('a request reads no more of a long history than of a short one', () => {
  const encoder = new HistoryEncoder()
  const segment: SegmentEntry = { kind: 'segment', system: ['Be brief.'], tools: [] }
  let reads = 0
  const history = new Proxy<HistoryEntry[]>([], { get: (...access) => (reads++, Reflect.get(...access)) })
  const counts = Array.from({ length: 200 }, (_, turn) => {
    const content = [{ type: 'tool_use', id: `call${turn}`, name: 'Read', input: {} } as const]
    history.push({ kind: 'reply', model: 'm', stopReason: 'tool_use', content })
    history.push(textResult(`call${turn}`, 'ok', 'oak'))
    reads = 0
    encoder.encode(segment, history, 0, ticketFor('new'))
    return reads
  })
  expect(counts[199]).toBe(counts[5])
})
