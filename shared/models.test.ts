import { expect, test } from 'vitest'
import { BUILT_IN_MODELS, costOf, describeModel, resolveModel } from './models'
import { NO_USAGE } from './usage'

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

test.each([
  ['claude-opus-4-5-20251101', 'claude-opus-4-5'],
  ['claude-sonnet-4-20250514', 'claude-sonnet-4'],
  ['claude-sonnet-4-0', 'claude-sonnet-4'],
  ['claude-3-5-haiku-latest', 'claude-3-5-haiku'],
  ['claude-opus-4-7[1m]', 'claude-opus-4-7'],
  ['us.anthropic.claude-haiku-4-5-20251001-v1:0', 'claude-haiku-4-5'],
  ['claude-3-5-sonnet-v2@20241022', 'claude-3-5-sonnet'],
  ['anthropic/claude-opus-4.8', 'claude-opus-4-8'],
])('%s is described as %s', (id, listed) => {
  expect(describeModel(id, BUILT_IN_MODELS)).toEqual(BUILT_IN_MODELS[listed])
})

test('a later version does not get the price of an earlier one, nor another spelling its alias', () => {
  expect(describeModel('claude-opus-4-9', BUILT_IN_MODELS).price).toBeUndefined()
  expect(describeModel('anthropic.claude-opus-5-6', BUILT_IN_MODELS).alias).toBeUndefined()
})

test.each([
  ['claude-opus-5', { cacheWriteTokens: 3e6, cacheWrite1hTokens: 1e6 }, 2 * 6.25 + 10],
  ['claude-opus-5', { outputTokens: 1e6, isFast: true, webSearches: 3 }, 50.03],
  ['claude-opus-5', { outputTokens: 1e6, isUsOnly: true }, 27.5],
  ['claude-sonnet-4-5', { inputTokens: 1e6, outputTokens: 1e6 }, 6 + 22.5],
])('%s bills %j at $%d', (id, billed, usd) => {
  expect(costOf({ ...NO_USAGE, ...billed }, describeModel(id, BUILT_IN_MODELS))).toBeCloseTo(usd, 9)
})
