import { existsSync } from 'node:fs'
import { chmod, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Client } from '#shared/client'
import type { TestSandbox } from '#testing/sandbox'
import { prepareSandbox, startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { attempts, say } from '../../electron/demo/script'
import { isAlive } from '../../electron/platform/processes/process-table'
import { never, json, startCli } from '#testing/cli'

test('shutdown starts no supervisor where none runs', async () => {
  const sandbox = await prepareSandbox()
  expect(await json(sandbox, 'shutdown')).toEqual({ wasRunning: false })
  expect(await readdir(sandbox.dataFolder)).toEqual([])
})

test('a command that waits outlasts a crash, but ends at a shutdown, which returns once the supervisor is gone', async () => {
  const sandbox = await prepareSandbox({
    scenes: { Slow: [attempts({ hold: never }, say('Resumed.'))], Endless: [{ hold: never }] },
  })
  const slow = startCli(sandbox, ['run', 'Slow work'])
  await expect.poll(() => sandbox.model.requests).toHaveLength(1)
  process.kill((await json(sandbox, 'status')).pid, 'SIGKILL')
  expect(await slow.child).toMatchObject({ exitCode: 0, stdout: 'Resumed.' })
  expect(await json(sandbox, 'ls')).toHaveLength(1)

  const endless = startCli(sandbox, ['run', 'Endless work'])
  await expect.poll(() => sandbox.model.requests).toHaveLength(3)
  const { pid } = await json(sandbox, 'status')
  expect(isAlive(pid)).toBe(true)
  expect(await json(sandbox, 'shutdown')).toEqual({ wasRunning: true })
  expect(isAlive(pid)).toBe(false)
  expect(await endless.child).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('was shut down') })
  // The command has not undone it.
  expect(await json(sandbox, 'shutdown')).toEqual({ wasRunning: false })
})

describe('opening the app', () => {
  /** A stand-in for a program, which notes its first argument. */
  async function install(sandbox: TestSandbox, name: string, ending = '') {
    const path = join(sandbox.root, 'programs', name)
    await writeFiles(sandbox.root, { [`programs/${name}`]: `#!/bin/sh\necho "$1" > "$0.opened"\n${ending}` })
    await chmod(path, 0o755)
    return { path, opened: () => readFile(`${path}.opened`, 'utf8').catch(() => '') }
  }

  test('with no display it says so, prints the address and opens a browser', async () => {
    const treeline = await startTreeline()
    const browser = await install(treeline, 'browser')
    const { exitCode, stdout, stderr } = await treeline.cli([], { env: { BROWSER: browser.path } })
    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: `${treeline.url}\n` })
    expect(stderr).toContain('There is no display')
    await expect.poll(browser.opened).toBe(stdout)
  })

  test('with a missing or failing Electron it says why and prints the address', async () => {
    const treeline = await startTreeline()
    const browser = await install(treeline, 'browser')
    const failing = await install(treeline, 'electron', 'echo "libgtk-3.so.0: not found" >&2; exit 127')
    // With a display named, xdg-open would choose among the machine's real browsers.
    const env = {
      WAYLAND_DISPLAY: join(treeline.root, 'none'),
      PATH: join(treeline.root, 'programs'),
      BROWSER: browser.path,
    }
    for (const [ELECTRON_EXEC_PATH, cause] of [
      [join(treeline.root, 'nothing'), 'is not a program'],
      [failing.path, 'libgtk-3.so.0: not found'],
    ]) {
      const { stdout, stderr } = await treeline.cli([], { env: { ...env, ELECTRON_EXEC_PATH } })
      expect(stdout).toBe(`${treeline.url}\n`)
      expect(stderr).toContain(cause)
    }
  })

  test('a key in its environment reaches a supervisor that started without one', async () => {
    const treeline = await startTreeline({ key: false })
    const keySource = async () => (await treeline.client.call('overview.subscribe', {})).app.keySource
    expect(await keySource()).toBeNull()
    const browser = await install(treeline, 'browser')
    await treeline.cli(['--browser'], { env: { BROWSER: browser.path, ANTHROPIC_API_KEY: 'sk-ant-dummy' } })
    expect(await keySource()).not.toBeNull()
  })

  test("the demo needs no key, lasts until Ctrl+C and leaves the user's data folder alone", async () => {
    const sandbox = await prepareSandbox({ key: false })
    const browser = await install(sandbox, 'browser')
    const demo = startCli(sandbox, ['--demo', '--browser'], { BROWSER: browser.path })
    await expect.poll(browser.opened).toMatch(/^http:.*\n$/)
    expect(demo.output()).toBe(await browser.opened())

    const client = await Client.connect(demo.output().trim())
    expect((await client.call('overview.subscribe', {})).app.demo).toBe(true)
    const { pid, dataFolder } = await client.call('status', {})
    demo.child.kill('SIGINT')
    expect((await demo.child).exitCode).toBe(0)
    expect(isAlive(pid)).toBe(false)
    expect(existsSync(dataFolder)).toBe(false)
    expect(await readdir(sandbox.dataFolder)).toEqual([])
  })
})
