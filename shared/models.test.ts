import { expect, test } from 'vitest'
import { BUILT_IN_MODELS, costOf, describeModel, resolveModel } from './models'

test.each([
  ['sonnet', 'claude-sonnet-5-6'],
  [' Opus[1m] ', 'claude-opus-5-6'],
  ['haiku', 'gateway/small'],
  ['us.anthropic.claude-next-1', 'us.anthropic.claude-next-1'],
  ['sonet', undefined],
])('the model %j is %s', (name, id) => {
  expect(resolveModel(name, BUILT_IN_MODELS, { ANTHROPIC_DEFAULT_HAIKU_MODEL: 'gateway/small[1m]' })).toBe(id)
})

test("haiku's every rate is five times as high once the prompt, cache included, passes 100,000 tokens", () => {
  const haiku = describeModel('claude-haiku-5-5', BUILT_IN_MODELS)
  const tokens = { inputTokens: 0, outputTokens: 1000, cacheReadTokens: 100_000, cacheWriteTokens: 0 }
  expect(costOf(tokens, haiku)).toBeCloseTo(0.0015, 9)
  expect(costOf({ ...tokens, inputTokens: 1 }, haiku)).toBeCloseTo(0.0075005, 9)
})
