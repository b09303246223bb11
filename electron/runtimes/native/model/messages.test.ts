import { expect, test } from 'vitest'
import { textBlock, textResult, type HistoryEntry } from '#shared/transcript'
import { toMessages } from './messages'

const said = (text: string): HistoryEntry => ({ kind: 'message', origin: 'user', content: [textBlock(text)] })
const thinking = { type: 'thinking', thinking: '', signature: 's' } as const
const reply = (id: string): HistoryEntry => ({
  kind: 'reply',
  model: 'm',
  stopReason: 'tool_use',
  content: [thinking, textBlock(' \n'), { type: 'tool_use', id, name: 'Read', input: {} }],
})

test('blank text, which the API would reject, is left out', () => {
  const [, second, third] = toMessages([said('Go'), reply('a'), textResult('a', 'ok', '  ')], 0)
  expect(second!.content.map(({ type }) => type)).toEqual(['thinking', 'tool_use'])
  expect(third!.content).toMatchObject([{ content: [textBlock('(no output)')] }])
})

test('thinking from before the segment is left out, and results go before a message that came first', () => {
  const history = [
    said('Go'),
    reply('a'),
    textResult('a', 'ok', 'x'),
    reply('b'),
    said('Also'),
    textResult('b', 'denied', 'no'),
  ]
  expect(toMessages(history, 3).map(({ content }) => content.map(({ type }) => type))).toEqual([
    ['text'],
    ['tool_use'],
    ['tool_result'],
    ['thinking', 'tool_use'],
    ['tool_result', 'text'],
  ])
})

test('a failed result with an image says so in words, since the API takes no image in an error', () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } } as const
  const [, results] = toMessages([reply('a'), { ...textResult('a', 'error', ''), content: [image] }], 0)
  expect(results!.content).toEqual([
    { type: 'tool_result', tool_use_id: 'a', content: [textBlock('The call failed.'), image] },
  ])
})
