import { expect, test } from 'vitest'
import { formatAge, formatDuration } from './format'

test.each([
  [-5, '0 ms', 'just now'],
  [1850, '1.8 s', 'just now'],
  [59_999, '59 s', 'just now'],
  [119_000, '1 min 59 s', '1 min ago'],
  [3_630_000, '1 h', '1 h ago'],
  [93_600_000, '1 d 2 h', '1 d ago'],
])('%d ms last %s, and began %s', (ms, duration, age) => {
  expect([formatDuration(ms), formatAge(ms)]).toEqual([duration, age])
})
