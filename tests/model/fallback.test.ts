import { expect, onTestFinished, test, vi } from 'vitest'
import { entriesOf, requestsOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, say, type Reply, type Step } from '../../electron/demo/script'

const isOpus = (model: string) => model.includes('opus')
const look = { thinking: 'Let me look.', ...call('Glob', { pattern: '*' }) }

test('a fallback takes over from a model that stays overloaded, at its own price, and then makes way', async () => {
  let isOverloaded = false
  const unlessOverloaded =
    (reply: Reply, then?: () => void): Step =>
    ({ request }) => {
      if (isOverloaded && isOpus(request.model)) return { error: { status: 529 } }
      then?.()
      return reply
    }
  const now = Date.now.bind(Date)
  const clock = vi.spyOn(Date, 'now')
  onTestFinished(() => clock.mockRestore())
  const recoverLater = () => {
    clock.mockImplementation(() => now() + 11 * 60_000)
    isOverloaded = false
  }
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': '{"fallbackModel": ["sonnet"]}' },
    scenes: {
      LONG: [
        unlessOverloaded(look, () => (isOverloaded = true)),
        unlessOverloaded(look),
        unlessOverloaded(look),
        say('First done.'),
        unlessOverloaded(say('Second done.')),
      ],
      OTHER: [unlessOverloaded(say('Other done.'))],
      NIGHT: [unlessOverloaded(look), unlessOverloaded(look, recoverLater), say('Morning.')],
    },
  })
  const families = async (id: string) =>
    (await entriesOf(treeline, id, 'reply')).map(({ model }) => /opus|sonnet|haiku/.exec(model!)![0])

  const started = await treeline.start('LONG', { model: 'opus' })
  await expect.poll(() => isOverloaded).toBe(true)
  // The two wait out one overload, and both leave it when either finds that it lasts.
  const other = await treeline.run('OTHER', { model: 'opus', fallbackModels: ['haiku'] })
  const long = await treeline.settled(started.id)
  expect([long.result, other.result]).toEqual(['First done.', 'Other done.'])
  expect(await families(long.id)).toEqual(['opus', 'sonnet', 'sonnet', 'sonnet'])
  expect(await families(other.id)).toEqual(['haiku'])
  expect(await entriesOf(treeline, long.id, 'notice')).toMatchObject([
    { level: 'warning', text: expect.stringMatching(/opus.* stays overloaded, so .*sonnet/) },
  ])
  expect(await treeline.inbox()).toEqual([])

  // The history is sent as it was, thinking and all, and the fallback reads what it has cached.
  const sent = JSON.stringify(requestsOf(treeline, 'LONG').at(-1)!.messages)
  expect(sent.match(/Let me look/g)).toHaveLength(3)
  expect(
    (await entriesOf(treeline, long.id, 'reply')).at(-1)!.request!.tokens.cacheReadTokens,
  ).toBeGreaterThan(0)
  const { byModel } = await treeline.client.call('usage.report', {})
  const sonnet = byModel.find(({ key }) => key.includes('sonnet'))!
  expect(sonnet.requests).toBe(3)
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = sonnet
  const microDollars = inputTokens * 2 + outputTokens * 10 + cacheReadTokens * 0.1 + cacheWriteTokens * 2.5
  expect(sonnet.costUsd).toBeCloseTo(microDollars / 1e6, 9)

  // A long turn goes back by itself.
  const night = await treeline.run('NIGHT', { model: 'opus' })
  expect(await families(night.id)).toEqual(['sonnet', 'sonnet', 'opus'])
  expect((await entriesOf(treeline, night.id, 'notice')).at(-1)!.text).toMatch(/opus.* answers again/)

  clock.mockRestore()
  await treeline.client.call('agents.send', { id: long.id, text: 'Again' })
  await treeline.settled(long.id)
  expect((await families(long.id)).at(-1)).toBe('opus')
  await expect(treeline.start('GO', { fallbackModels: ['sonet'] })).rejects.toThrow('sonet')
})

test('an overload in mid-stream counts too, and the first model goes on if its fallback is overloaded', async () => {
  let hasFallenBack = false
  const treeline = await startTreeline({
    scenes: {
      GO: [
        ({ request }) => {
          if (isOpus(request.model))
            return hasFallenBack ? say('Through.') : { text: 'Half a', streamError: 'overloaded_error' }
          hasFallenBack = true
          return { error: { status: 529, retryAfter: 3600 } }
        },
      ],
    },
  })
  const { id, result } = await treeline.run('GO', { model: 'opus', fallbackModels: ['sonnet'] })
  expect(result).toBe('Through.')
  expect(requestsOf(treeline, 'GO').map(({ model }) => isOpus(model))).toEqual([
    true,
    true,
    true,
    false,
    true,
  ])
  expect(await entriesOf(treeline, id, 'notice')).toEqual([])
})
