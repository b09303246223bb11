import { expect, test } from 'vitest'
import { oneLine } from './text'

test.each([
  ['  two\r\n\r\nlines ', 20, 'two lines'],
  ['로그인 오류 수정', 6, '로그인 오…'],
  ['👩‍👩‍👧👩‍👩‍👧👩‍👩‍👧', 2, '👩‍👩‍👧…'],
  ['👩‍👩‍👧👩‍👩‍👧', 2, '👩‍👩‍👧👩‍👩‍👧'],
])('%j in %i characters is %j', (text, max, line) => {
  expect(oneLine(text, max)).toBe(line)
})
