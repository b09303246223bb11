import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { prepareSandbox, startTreeline } from '#testing/vitest'

async function doctor(sandbox, env = {}) {
  const { exitCode, stdout } = await sandbox.cli(['doctor', '--json'], { env })
  const { ok, checks } = JSON.parse(stdout)
  expect(exitCode).toBe(ok ? 0 : 1)
  for (const { status, remedy } of checks) expect(remedy === null).toBe(status === 'ok')
  return { ok, stdout, ...Object.fromEntries(checks.map((each) => [each.check, each])) }
}

test('a sound set-up passes, and no model is called', async () => {
  let checksKeys = true
  const api = createServer(({ headers }, response) => {
    const status = checksKeys && !JSON.stringify(headers).includes(sandbox.env.ANTHROPIC_API_KEY) ? 401 : 200
    response.writeHead(status, { 'content-type': 'application/json' }).end('{"data":[]}')
  })
  await once(api.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void api.close())
  const sandbox = await startTreeline()
  const url = `http://user:secret@127.0.0.1:${api.address().port}`

  const found = await doctor(sandbox, { ANTHROPIC_BASE_URL: url.replace('user:secret@', '') })
  expect(found.ok).toBe(true)
  for (const check of [
    'node',
    'git',
    'bash',
    'data-folder',
    'supervisor',
    'base-url',
    'key',
    'configuration',
  ])
    expect(found[check].status, check).toBe('ok')
  expect(found.stdout).not.toContain(sandbox.env.ANTHROPIC_API_KEY)
  expect((await doctor(sandbox, { ANTHROPIC_BASE_URL: url })).stdout).not.toContain('secret')

  checksKeys = false
  expect((await doctor(sandbox, { ANTHROPIC_BASE_URL: url.replace('user:secret@', '') })).key).toMatchObject({
    status: 'warning',
    detail: expect.stringContaining('not confirmed'),
  })

  // The scripted server is a gateway that serves only /v1/messages.
  expect(await doctor(sandbox)).toMatchObject({ ok: true, key: { status: 'warning' } })
  expect(sandbox.model.rejections.splice(0)).toEqual([expect.stringContaining('GET /v1/models')])
  expect(sandbox.model.requests).toEqual([])
})

test('each fault is named with its remedy', async () => {
  const sandbox = await prepareSandbox({
    key: false,
    settings: { maxWorkers: 'many' },
    files: { '.claude/settings.json': '{\n"permissions": {' },
  })
  const found = await doctor(sandbox, {
    PATH: sandbox.home,
    DISPLAY: ':0',
    ELECTRON_EXEC_PATH: '/no/electron',
  })
  expect(found).toMatchObject({
    ok: false,
    git: { status: 'problem', detail: 'It is not on PATH.' },
    electron: { status: 'warning', detail: expect.stringContaining('/no/electron') },
    settings: { status: 'problem', detail: expect.stringContaining('maxWorkers') },
    key: { status: 'problem', remedy: expect.stringContaining('ANTHROPIC_API_KEY') },
    configuration: { status: 'problem', remedy: `Edit ${sandbox.project}/.claude/settings.json:2` },
  })

  const wrongKey = { ANTHROPIC_API_KEY: 'sk-ant-not-the-scripted-key' }
  expect((await doctor(sandbox, wrongKey)).key).toMatchObject({ detail: expect.stringContaining('rejected') })
  sandbox.model.rejections.splice(0)
  const malformed = await doctor(sandbox, { ...wrongKey, ANTHROPIC_BASE_URL: 'gateway' })
  expect(malformed['base-url'].detail).toContain('https://')
  await sandbox.model.close()
  expect((await doctor(sandbox, wrongKey))['base-url'].detail).toContain('does not answer')
})

test('a data folder that cannot be used is reported beside the checks that need none', async () => {
  const sandbox = await prepareSandbox()
  await writeFile(
    join(sandbox.dataFolder, 'treeline.db'),
    'This is no database, and long enough to tell.'.repeat(9),
  )
  expect(await doctor(sandbox)).toMatchObject({
    git: { status: 'ok' },
    supervisor: { status: 'problem', detail: expect.stringContaining('treeline.db') },
  })
  const TREELINE_HOME = join(sandbox.dataFolder, 'treeline.db')
  expect((await doctor(sandbox, { TREELINE_HOME }))['data-folder'].status).toBe('problem')
})
