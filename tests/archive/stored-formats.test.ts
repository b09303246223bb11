import { existsSync, readdirSync } from 'node:fs'
import { copyFile, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { Client } from '#shared/client'
import { word } from '#shared/language/coded'
import { fileIn } from '#testing/probes'
import { asksForEnvironment, contentsOf, FIXTURE_SETTINGS, FIXTURES } from '#testing/stored-format'
import { prepareSandbox } from '#testing/vitest'
import { exactGrant } from '../../electron/permissions/grants'
import { Database } from '../../electron/supervisor/store/database'
import { MIGRATIONS } from '../../electron/supervisor/store/migrations'

test('the present format has a fixture', () => {
  expect(existsSync(join(FIXTURES, `format-${MIGRATIONS.length}.db`))).toBe(true)
})

test.each(readdirSync(FIXTURES).filter((name) => name.endsWith('.db')))(
  '%s opens whole, and its sessions go on',
  async (name) => {
    const sandbox = await prepareSandbox({ settings: FIXTURE_SETTINGS })
    const path = join(sandbox.dataFolder, 'treeline.db')
    await copyFile(join(FIXTURES, name), path)
    // The folder and the model that its sessions had are gone.
    const database = new Sqlite(path)
    const moved = { cwd: sandbox.project, url: sandbox.model.url }
    database.prepare('UPDATE agents SET cwd = @cwd').run(moved)
    database
      .prepare(
        `UPDATE sessions SET cwd = @cwd, options = json_set(options, '$.cwd', @cwd),
          env = json_set(env, '$.ANTHROPIC_BASE_URL', @url)`,
      )
      .run(moved)
    database.close()

    const client = await Client.connect(JSON.parse((await sandbox.cli(['status', '--json'])).stdout).url)
    onTestFinished(() => client.close())
    const stored = JSON.parse(await readFile(join(FIXTURES, name.replace(/db$/, 'json')), 'utf8'))
    await client.call('sessions.wait', { ids: stored.sessions.map(({ id }) => id) })
    expect(await contentsOf(client)).toMatchObject(stored)

    for (const { id } of (await client.call('inbox.list', {})).filter(asksForEnvironment)) {
      await client.call('inbox.allow', { id })
    }

    // The scripted server checks the stored thinking's signatures, so the history must be replayed unchanged.
    const prompt = (await client.call('inbox.list', {})).find(({ kind }) => kind === 'permission')!
    await client.call('inbox.allow', { id: prompt.id })
    const [asking] = await client.call('sessions.wait', { ids: [prompt.sessionId] })
    expect([asking!.state, fileIn(sandbox, 'allowed.txt')]).toEqual(['completed', 'yes'])
    expect(JSON.stringify(sandbox.model.requests.at(-1))).toContain('This one is still unread.')
  },
)

test('an item that format 4 left open offers its exact command in place of a wildcard', async () => {
  const path = join((await prepareSandbox()).dataFolder, 'treeline.db')
  await copyFile(join(FIXTURES, 'format-4.db'), path)
  const command = 'git branch $(cat a\\ b) && make * > /log\n'
  const old = new Sqlite(path)
  old
    .prepare(
      "UPDATE items SET tool = 'Bash', input = ?, grants = ? WHERE kind = 'denial' AND status = 'open'",
    )
    .run(JSON.stringify({ command }), JSON.stringify(['Bash(git branch *)', 'Edit(//log)']))
  old.close()

  const database = new Database(path, MIGRATIONS)
  onTestFinished(() => database.close())
  expect(database.all("SELECT DISTINCT grants FROM items WHERE tool = 'Bash' AND status = 'open'")).toEqual([
    { grants: JSON.stringify(['Edit(//log)', exactGrant(command)]) },
  ])
})

test('each item of format 4 gets its type, and keeps its kind and its reason', async () => {
  const path = join((await prepareSandbox()).dataFolder, 'treeline.db')
  await copyFile(join(FIXTURES, 'format-4.db'), path)
  const old = new Sqlite(path)
  const insert = old.prepare(
    `INSERT INTO items (id, kind, status, sessionId, agentId, callId, tool, input, reason, grants, createdAt)
    SELECT ?, ?, 'open', sessionId, agentId, ?, '', ?, 'It said "so".', '[]', 0 FROM items LIMIT 1`,
  )
  insert.run('a', 'budget', '', JSON.stringify({ limit: 'api', cause: 'key-rejected', detail: '401' }))
  insert.run('b', 'budget', '', JSON.stringify({ limit: 'day' }))
  insert.run('c', 'question', 'toolu_1', JSON.stringify({ questions: [] }))
  insert.run('d', 'plan', 'toolu_2', JSON.stringify({ plan: 'Go.' }))
  old.close()

  const database = new Database(path, MIGRATIONS)
  onTestFinished(() => database.close())
  const items = database.all('SELECT * FROM items ORDER BY rowid')
  expect(items.map(({ kind, type }) => `${kind} ${type}`)).toEqual([
    'denial denial',
    'question idle-team',
    'question idle-team',
    'permission permission',
    'budget pause',
    'budget limit',
    'question question',
    'plan plan',
  ])
  for (const { why, reason } of items) expect(word(JSON.parse(why))).toBe(reason)
  expect(JSON.parse(items[2].input).tasks).toMatch(/^#\d+ /)
})

test('an agent that was stopped in format 4 gets the code of its reason', async () => {
  const path = join((await prepareSandbox()).dataFolder, 'treeline.db')
  await copyFile(join(FIXTURES, 'format-4.db'), path)
  const old = new Sqlite(path)
  old.exec("UPDATE agents SET phase = 'stopped', result = 'Stopped by the user.' WHERE rowid = 1")
  old.close()

  const database = new Database(path, MIGRATIONS)
  onTestFinished(() => database.close())
  expect(database.all('SELECT why FROM agents WHERE rowid = 1')).toEqual([{ why: '{"code":"stop.byUser"}' }])
})

test('the removed worktrees of format 4 are told apart, and those who shared one still do', async () => {
  const path = join((await prepareSandbox()).dataFolder, 'treeline.db')
  await copyFile(join(FIXTURES, 'format-4.db'), path)
  const old = new Sqlite(path)
  const kept = { action: 'keep', branch: 'worktree-fix' }
  const outcomes = [kept, kept, { action: 'discard', ref: 'refs/x' }, undefined, undefined]
  for (const [index, outcome] of outcomes.entries())
    old
      .prepare('UPDATE agents SET worktree = ? WHERE rowid = ?')
      .run(JSON.stringify({ path: '/fix', removed: true, outcome }), index + 1)
  old.close()

  const database = new Database(path, MIGRATIONS)
  onTestFinished(() => database.close())
  const ids = database
    .column('SELECT worktree FROM agents WHERE rowid <= 5 ORDER BY rowid')
    .map((json) => JSON.parse(json).id)
  expect(ids.map((id) => `${typeof id} ${ids.indexOf(id)}`)).toEqual(
    [0, 0, 2, 3, 4].map((n) => `string ${n}`),
  )
})
