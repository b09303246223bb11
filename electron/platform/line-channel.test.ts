import { PassThrough } from 'node:stream'
import { expect, onTestFinished, test, vi } from 'vitest'
import { LineChannel } from './line-channel'

test('after the computer has slept, no line is sent and none is taken', async () => {
  onTestFinished(() => void vi.useRealTimers())
  for (const direction of ['out', 'in']) {
    const [input, output] = [new PassThrough(), new PassThrough()]
    const channel = new LineChannel(input, output, 600_000)
    const lines = channel.lines()
    input.write('fresh\n')
    expect((await lines.next()).value).toBe('fresh')

    vi.setSystemTime(Date.now() + 3_600_000)
    if (direction === 'out') channel.send('stale')
    else input.write('stale\n')
    expect(output.read()).toBeNull()
    expect((await lines.next()).done).toBe(true)
  }
})
