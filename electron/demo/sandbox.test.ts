import { existsSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { prepareSandbox } from '#testing/sandbox'
import { spawnTreeline } from '#testing/vitest'
import { isAlive } from '../platform/processes/process-table'
import { say } from './script'

test('a sandbox inherits no model variable or Claude Code folder', async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const name of ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CONFIG_DIR'])
    vi.stubEnv(name, 'outside')
  const sandbox = await prepareSandbox()
  await sandbox.close()
  expect(Object.values(sandbox.env)).not.toContain('outside')
})

test('closing fails for a request that the API refused, and still cleans up', async () => {
  const sandbox = await prepareSandbox()
  await fetch(`${sandbox.model.url}/v1/messages`, { method: 'POST' })
  await expect(sandbox.close()).rejects.toThrow('invalid API key')
  expect(existsSync(sandbox.root)).toBe(false)
})

test('a restart, with or without a kill, reaches a new supervisor on the same data', async () => {
  const treeline = await spawnTreeline({ scenes: { Greet: [say('Hello.')] } })
  const { id } = await treeline.run('Greet me')
  for (const kill of [true, false]) {
    const { pid } = await treeline.client.call('status', {})
    await treeline.restart({ kill })
    expect(isAlive(pid)).toBe(false)
    expect((await treeline.settled(id)).result).toBe('Hello.')
  }
})
