import { expect, test } from 'vitest'
import { ModelResponse } from './response'
import { interpret } from './stop-reasons'

type Block = [start: object, ...deltas: object[]]

const use = (id: string, partial_json = '{}'): Block => [
  { type: 'tool_use', id, name: 'Read', input: {} },
  { type: 'input_json_delta', partial_json },
]

/** What is committed for a stream as a sparse gateway sends it, with no usage at all. */
function entriesFor(stop_reason: string, blocks: Block[]) {
  const answer = new ModelResponse()
  const events = [
    { type: 'message_start', message: { id: 'm' } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
    ]),
    { type: 'message_delta', delta: { stop_reason } },
    { type: 'message_stop' },
  ]
  for (const event of events) answer.take(event as never)
  answer.finish()
  return interpret(answer, 'model', 0).entries
}

test.each([
  ['one id twice', [use('a'), use('a')]],
  ['no id', [use('')]],
  ['an input that is no object', [use('a', '"text"')]],
])('a reply whose calls have %s is discarded', (_name, blocks) => {
  expect(entriesFor('tool_use', blocks)).toMatchObject([{ kind: 'notice' }])
})

test.each(['tool_use', 'end_turn', 'pause_turn'])(
  'a cut-off call is answered unrun, though its reply ends with %s',
  (stopReason) => {
    expect(entriesFor(stopReason, [use('a', '{"command":"rm a","run_in_background": tr')])).toMatchObject([
      { kind: 'reply' },
      { kind: 'result', callId: 'a', status: 'error' },
    ])
  },
)

test('a whole call is left to run even after end_turn, and missing counts are zero', () => {
  expect(entriesFor('end_turn', [use('a', '{"n": 1}')])).toMatchObject([
    { content: [{ id: 'a', input: { n: 1 } }], request: { tokens: { inputTokens: 0, outputTokens: 0 } } },
  ])
})

test('thinking that was cut off before its signature is not kept', () => {
  const text = { type: 'text', text: 'So far' }
  expect(
    entriesFor('max_tokens', [[text], [{ type: 'thinking', thinking: 'and th', signature: '' }]])[0],
  ).toMatchObject({ content: [text] })
})
