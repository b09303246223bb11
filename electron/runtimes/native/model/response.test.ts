import { expect, test } from 'vitest'
import { billedParts } from '#shared/billing'
import { ModelResponse } from './response'

test('what a stream counts at its start and at its end is all billed', () => {
  const answer = new ModelResponse()
  const start = { input_tokens: 5, cache_creation: { ephemeral_1h_input_tokens: 7 }, inference_geo: 'us' }
  const end = { input_tokens: null, output_tokens: 9, iterations: [{ type: 'compaction', output_tokens: 3 }] }
  answer.take({ type: 'message_start', message: { id: 'm', usage: start } } as never)
  answer.take({ type: 'message_delta', delta: {}, usage: end } as never)
  expect(billedParts(answer.usage!, 'model')).toMatchObject([
    { inputTokens: 5, outputTokens: 9, cacheWrite1hTokens: 7, isUsOnly: true },
    { outputTokens: 3, isUsOnly: true },
  ])
})
