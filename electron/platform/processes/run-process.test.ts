import { expect, test } from 'vitest'
import { toolBench } from '#testing/tool-bench'
import { runProcess } from './run-process'

const options = () => ({ ...toolBench().context, timeoutMs: 60_000 })

test('gives a program its input, and keeps its two outputs apart', async () => {
  const result = await runProcess('sh', ['-c', 'cat; echo oops >&2; exit 2'], { ...options(), stdin: '日本' })
  expect(result).toEqual({ outcome: 'exited', exitCode: 2, stdout: '日本', stderr: 'oops\n' })
})

test('does not mind a program that leaves its input unread', async () => {
  expect((await runProcess('true', [], { ...options(), stdin: 'x'.repeat(5_000_000) })).exitCode).toBe(0)
})

test('names a program that is missing', async () => {
  await expect(runProcess('./absent', [], options())).rejects.toThrow('./absent was not found')
})
