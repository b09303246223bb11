import { expect, test } from 'vitest'
import { apiUsageSchema, billedParts } from './billing'

const partsOf = (usage: object) => billedParts(apiUsageSchema.parse(usage), 'main')
const outputs = (usage: object) => partsOf(usage).map(({ model, outputTokens }) => `${model} ${outputTokens}`)
const iteration = (type: string, output_tokens: number, model?: string) => ({ type, output_tokens, model })

test.each([
  [[], ['main 30']],
  [[iteration('message', 10), iteration('message', 20)], ['main 30']],
  [[iteration('message', 30, 'main-20260101')], ['main 30']],
  [
    [iteration('compaction', 5), iteration('message', 30)],
    ['main 30', 'main 5'],
  ],
  [
    [iteration('message', 10), iteration('advisor_message', 7, 'big'), iteration('message', 20)],
    ['main 30', 'big 7'],
  ],
  [
    [iteration('message', 4, 'first'), iteration('fallback_message', 30, 'second')],
    ['second 30', 'first 4'],
  ],
])('the iterations %j are billed as %j', (iterations, parts) => {
  expect(outputs({ output_tokens: 30, iterations })).toEqual(parts)
})

test('all that changes a price is kept, and a field of an odd shape counts as absent', () => {
  const usage = {
    input_tokens: null,
    cache_creation: { ephemeral_5m_input_tokens: 2, ephemeral_1h_input_tokens: 3 },
    server_tool_use: { web_search_requests: 4 },
    speed: 'fast',
    inference_geo: 'us',
    iterations: 'none',
  }
  expect(partsOf(usage)).toMatchObject([
    {
      inputTokens: 0,
      cacheWriteTokens: 5,
      cacheWrite1hTokens: 3,
      webSearches: 4,
      isFast: true,
      isUsOnly: true,
    },
  ])
})
