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

test('text that the API would reject is mended or left out', () => {
  const [first, second, third] = toMessages([said('half \ud83d'), reply('a'), textResult('a', 'ok', '  ')], 0)
  expect(first!.content).toEqual([textBlock('half \ufffd')])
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
