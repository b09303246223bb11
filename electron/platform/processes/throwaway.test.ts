import { spawn } from 'node:child_process'
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { runDecoder } from '../images'
import { isAlive } from './process-table'
import { CutShort, runThrowaway } from './throwaway'

async function program(code: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'treeline-throwaway-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  const start = "const { parentPort, workerData } = require('node:worker_threads')"
  await writeFile(join(folder, 'job.ts'), `${start}\n${code}`)
  return join(folder, 'job')
}

test('a job that crashes, never ends or is interrupted costs only its own process', async () => {
  const crashing = await program("process.kill(process.pid, 'SIGKILL')")
  const endless = await program("require('node:fs').writeFileSync(workerData, `${process.pid}`); for (;;);")
  await expect(runThrowaway(crashing, null, { timeoutMs: 1e6 })).rejects.toThrow(CutShort)
  await expect(runThrowaway(endless, `${endless}.late`, { timeoutMs: 50 })).rejects.toThrow(CutShort)

  const stop = new AbortController()
  const running = runThrowaway(endless, `${endless}.pid`, { timeoutMs: 1e6, signal: stop.signal })
  const pid = async () => Number(await readFile(`${endless}.pid`, 'utf8'))
  await expect.poll(pid).toBeGreaterThan(0)
  stop.abort(new Error('Interrupted'))
  await expect(running).rejects.toThrow('Interrupted')
  expect(isAlive(await pid())).toBe(false)
})

test('a stuck job ends with the process that started it', async () => {
  const endless = await program("require('node:fs').writeFileSync(workerData, `${process.pid}`); for (;;);")
  const start = 'require(process.argv[1]).runThrowaway(process.argv[2], process.argv[3], { timeoutMs: 1e6 })'
  const args = ['-e', start, join(import.meta.dirname, 'throwaway.ts'), endless, `${endless}.pid`]
  const parent = spawn(process.execPath, args, { stdio: 'ignore' })
  onTestFinished(() => void parent.kill())
  const pid = async () => Number(await readFile(`${endless}.pid`, 'utf8'))
  await expect.poll(pid).toBeGreaterThan(0)
  parent.kill('SIGKILL')
  await expect.poll(async () => isAlive(await pid())).toBe(false)
})

test('a decoder gets the WebAssembly build of sharp', async () => {
  const asking = await program('parentPort.postMessage(require(workerData).versions)')
  const sharp = join(import.meta.dirname, '../../../node_modules/sharp')
  expect(await runDecoder(asking, sharp)).toHaveProperty('emscripten')
})
