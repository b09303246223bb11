import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { build } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { isRunning, toolBench } from '#testing/tool-bench'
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

test('a group dies with the process that started it, even when that is killed outright', async () => {
  const { root, context, text } = toolBench({ pid: '' })
  await build({
    configFile: false,
    logLevel: 'silent',
    build: {
      ssr: join(import.meta.dirname, 'run-process.ts'),
      outDir: join(root, 'out'),
      rolldownOptions: { output: { entryFileNames: 'run.mjs' } },
    },
  })
  // The pid is written after the input arrives, which is after the watcher has started.
  const command = `cat; trap '' TERM; sleep 600 & echo $! > pid; wait`
  const script = `const { runProcess } = await import('../out/run.mjs')
    await runProcess('sh', ['-c', process.argv[1]], {
      cwd: '.', env: process.env, stdin: '', timeoutMs: 60000, signal: new AbortController().signal })`
  const worker = spawn(process.execPath, ['--input-type=module', '-e', script, command], {
    cwd: context.cwd,
    env: context.env,
  })
  onTestFinished(() => void worker.kill())

  await expect.poll(() => text('pid')).toMatch(/^\d+\n/)
  expect(isRunning(text('pid'))).toBe(true)
  worker.kill('SIGKILL')
  await expect.poll(() => isRunning(text('pid'))).toBe(false)
})
