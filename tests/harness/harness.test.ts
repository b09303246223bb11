import { homedir } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import { expect, onTestFinished, test, vi } from 'vitest'
import { processEnvironment } from '../../electron/client/launch'
import { call, say } from '../../electron/demo/script'
import { runInProcess } from './in-process'
import { fileIn, heard, requestsOf } from './probes'
import { openTreeline } from './treeline'
import { startTreeline } from './vitest'

test("in this process Treeline sees none of the machine's home or variables, which come back afterwards", async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const name of ['ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CONFIG_DIR', 'XDG_CONFIG_HOME'])
    vi.stubEnv(name, 'outside')
  const before = [homedir(), process.cwd(), { ...process.env }]
  const treeline = await openTreeline(runInProcess, { scenes: { GO: [call('Bash', { command: 'env' })] } })
  try {
    await treeline.run('GO', { permissionMode: 'bypassPermissions' })
    expect([homedir(), process.cwd()]).toEqual([treeline.home, treeline.home])
    expect(Object.keys(process.env).sort()).toEqual(Object.keys(processEnvironment(treeline.env)).sort())
    expect(heard(treeline, 'GO')).toContain(`HOME=${treeline.home}`)
    expect(heard(treeline, 'GO')).not.toContain('=outside')
  } finally {
    await treeline.close()
  }
  // Not toEqual, whose failure would print the machine's variables.
  expect(isDeepStrictEqual([homedir(), process.cwd(), { ...process.env }], before)).toBe(true)
})

test('a probe of something that could not have happened fails', async () => {
  const treeline = await startTreeline({
    scenes: { GO: [call('Bash', { command: 'touch asked' })], UNPLAYED: [say('Never.')] },
  })
  await treeline.run('GO')

  expect(fileIn(treeline, 'asked')).toBeUndefined()
  expect(() => fileIn(treeline, 'misspelt')).toThrow('nothing in this test names it')
  expect(() => requestsOf(treeline, 'UNPLAYED')).toThrow('never played')
  expect(() => heard(treeline, 'UNPLAYED')).toThrow('never played')
  expect(() => heard(treeline, 'GO', 1)).toThrow('no request at 1')
})

test.each([[''], ['[]'], [[]], [new Set()], [undefined]])('%j cannot be said to lack something', (empty) => {
  expect(() => expect(empty).not.toContain('secret')).toThrow('cannot fail')
})
