import { expect, test } from 'vitest'
import { modelLabel } from './labels'

test('a model goes by its family and version, and an id of another shape by itself', () => {
  const ids = ['claude-sonnet-5-6', 'claude-opus-4-5-20251101', 'claude-sonnet-4-20250514', 'gateway/large']
  expect(ids.map(modelLabel)).toEqual(['Sonnet 5.6', 'Opus 4.5', 'Sonnet 4', 'gateway/large'])
})
