import { expect, test } from 'vitest'
import { NO_FILTERS, toArchiveFilter } from './filters'

const NOW = new Date(2026, 2, 3, 15, 30).getTime()

test('filters that are off set no condition', () => {
  expect(toArchiveFilter(NO_FILTERS, NOW)).toEqual({})
})

test('a period starts at local midnight, and counts today', () => {
  expect(toArchiveFilter({ ...NO_FILTERS, period: 'today' }, NOW)).toEqual({ from: +new Date(2026, 2, 3) })
  expect(toArchiveFilter({ ...NO_FILTERS, period: 'week' }, NOW)).toEqual({ from: +new Date(2026, 1, 25) })
})

test('a range holds both of its days whole, and may be open at one end', () => {
  const range = { ...NO_FILTERS, period: 'range', lastDay: '2026-01-31' } as const
  const to = +new Date(2026, 1, 1) - 1
  expect(toArchiveFilter(range, NOW)).toEqual({ to })
  expect(toArchiveFilter({ ...range, firstDay: '2026-01-31' }, NOW)).toEqual({
    from: +new Date(2026, 0, 31),
    to,
  })
})
