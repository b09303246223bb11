import { expect, test } from 'vitest'
import { parseHeaders } from './api-headers'

test.each([
  'X-Team: a: b\nanthropic-workspace-id: w',
  '\ufeffx-team:a: b\r\n\r\n  Anthropic-Workspace-Id : w \r\nx-unset:\r\n',
  'X-Team: a: b\\nanthropic-workspace-id: w',
])('%j holds two headers', (text) => {
  expect(parseHeaders(text)).toEqual({ headers: { 'x-team': 'a: b', 'anthropic-workspace-id': 'w' } })
})

test.each(['a: 1\nb=2', 'a: 1\nb: 팀', 'a: 1\n{"b": "2"}'])('%j has a bad second line', (text) => {
  expect(parseHeaders(text).badLine).toBe(2)
})
