import { expect, test } from 'vitest'
import { markdownPieces } from './markdown-pieces'

const TEXT =
  '# Plan\n\n1. One\n\n   More\n\n2. Two\n\nRun:\n````md\n```sh\nls\n\npwd\n```\n````\n```a``` done\n\nEnd'

test.each(['\n', '\r\n'])('lists and fences stay whole, with the line end %j', (end) => {
  expect(markdownPieces(TEXT.replaceAll('\n', end))).toEqual([
    { kind: 'prose', text: '# Plan\n\n1. One\n\n   More\n\n2. Two\n' },
    { kind: 'prose', text: 'Run:' },
    { kind: 'code', text: '```sh\nls\n\npwd\n```', language: 'md', isClosed: true },
    { kind: 'prose', text: '```a``` done\n' },
    { kind: 'prose', text: 'End' },
  ])
})

test('as text streams, only the last two pieces can still change', () => {
  const whole = markdownPieces(TEXT)
  for (let length = 0; length < TEXT.length; length++) {
    const settled = markdownPieces(TEXT.slice(0, length)).slice(0, -2)
    expect(settled).toEqual(whole.slice(0, settled.length))
  }
})

test('a fence that is still open is code, and a long list is cut between items', () => {
  expect(markdownPieces('~~~js\nlet a')).toEqual([
    { kind: 'code', text: 'let a', language: 'js', isClosed: false },
  ])
  expect(markdownPieces(`- ${'a'.repeat(1500)}\n\n`.repeat(6))).toHaveLength(3)
})
