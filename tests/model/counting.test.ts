import { appendFile, readFile, symlink, utimes, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test, vi } from 'vitest'
import { BUILT_IN_MODELS } from '#shared/models'
import { jsonl, reply, toolResult, toolUse, user, type ClaudeLine } from '#testing/claude-files'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { call, say } from '../../electron/demo/script'

const [ID, FORK, OTHER] = ['1', '2', '3'].map((digit) =>
  'xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx'.replaceAll('x', digit),
) as [string, string, string]
const fileOf = (id: string) => `.claude/projects/shop/${id}.jsonl`
const START = Date.now() - 60_000
const lines = (id: string, each: ClaudeLine[]) => jsonl(each, { sessionId: id }, START)

function billed(model: string, usage: object): ClaudeLine {
  const line = reply('Done')
  return { ...line, message: { ...(line.message as object), model, usage } }
}

const total = async ({ client }: TestTreeline) => (await client.call('usage.report', {})).total
const importAll = ({ client, env }: TestTreeline) => client.call('import.run', { env })
const sessionOf = ({ client }: TestTreeline, id: string) => client.call('sessions.get', { id })

test('every billed part has its own price, also through an export, and a later price applies', async () => {
  const million = 1_000_000
  const usage = {
    cache_creation_input_tokens: 2 * million,
    cache_creation: { ephemeral_5m_input_tokens: million, ephemeral_1h_input_tokens: million },
    server_tool_use: { web_search_requests: 50 },
    iterations: [
      { type: 'compaction', output_tokens: million },
      { type: 'advisor_message', model: 'acme-large', output_tokens: million },
    ],
  }
  const summary = { sent: { model: 'acme-large' }, came: { usage: { input_tokens: million } } }
  const treeline = await startTreeline({
    models: { 'claude-acme-1': BUILT_IN_MODELS['claude-sonnet-5-6']! },
    homeFiles: {
      [fileOf(ID)]: lines(ID, [user('Go'), billed('claude-sonnet-5-6', usage)]),
      [`.claude/projects/shop/${ID}/subagents/model-calls/calls.jsonl.record`]: lines(ID, [
        { type: 'attachment', attachment: { type: 'model_call', ...summary } },
      ]),
    },
  })
  const { client, root } = treeline
  await importAll(treeline)
  const known = 2.5 + 4 + 0.5 + 10
  expect(await total(treeline)).toMatchObject({ requests: 2, costUsd: null, knownCostUsd: known })
  const own = await Promise.all(
    ['Kept', 'Deleted'].map((text) => treeline.run(text, { model: 'claude-acme-1' })),
  )
  await client.call('sessions.delete', { id: own[1]!.id })

  const price = { input: 1, output: 3, cacheWrite: 1, cacheRead: 1 }
  const models = { 'acme-large': { price }, 'claude-acme-1': { price } }
  await writeFiles(treeline.dataFolder, { 'settings.json': JSON.stringify({ models }) })
  await treeline.run('Reads the settings again')
  const priced = { usage: { costUsd: known + 3 }, imported: { compactionUsage: { costUsd: 1 } } }
  expect(await sessionOf(treeline, ID)).toMatchObject(priced)
  expect((await sessionOf(treeline, own[0]!.id)).usage.costUsd).toBeGreaterThan(0)
  const report = await client.call('usage.report', {})
  expect(report.total.imported).toMatchObject({ requests: 2, costUsd: known + 4 })
  expect(report.spending).toMatchObject({ isEstimate: false })
  expect(report.spending.todayUsd).toBeCloseTo(report.total.costUsd! - known - 4, 9)

  const { id } = await sessionOf(treeline, ID)
  await client.call('sessions.export', { id, folder: join(root, 'out') })
  await client.call('import.run', { path: join(root, 'out') })
  await client.call('sessions.delete', { id })
  expect(await sessionOf(treeline, id)).toMatchObject({ sourceId: id, ...priced })
  expect(await total(treeline)).toMatchObject({
    requests: report.total.requests,
    imported: report.total.imported,
  })
})

test('a request counts once across forks, for the session that made it, and ids need not be unique', async () => {
  const first = lines(ID, [user('Go'), reply('One', { id: 'm', output: 100 })])
  const turn = (text: string, input_tokens: number) => {
    const line = reply(toolUse('t', 'Read', { file_path: text }), { id: 'm' }, { uuid: 'u' })
    Object.assign(line.message as object, { usage: { input_tokens, output_tokens: 10 } })
    return [line, toolResult('t', `Text of ${text}`, { uuid: 'u' })]
  }
  const treeline = await startTreeline({
    homeFiles: {
      [fileOf(FORK)]: first + lines(FORK, [user('More'), reply('Two', { id: 'm', output: 1 })]),
      [fileOf(ID)]: first,
      [fileOf(OTHER)]: lines(OTHER, [user('Read'), ...turn('a', 1), ...turn('b', 2)]),
      [`.claude/projects/elsewhere/${OTHER}.jsonl`]: lines(OTHER, [
        user('Namesake'),
        reply('Ok', { output: 0 }),
      ]),
    },
  })
  const { client, home } = treeline
  for (const id of [FORK, ID, OTHER]) await client.call('import.run', { path: join(home, fileOf(id)) })
  expect(await importAll(treeline)).toMatchObject({ sessions: 1, updated: 0 })
  const bySession = async () =>
    Object.fromEntries(
      (await client.call('usage.report', {})).bySession.map(({ key, outputTokens }) => [key, outputTokens]),
    )
  const [original, fork, other] = await Promise.all([ID, FORK, OTHER].map((id) => sessionOf(treeline, id)))
  expect(await bySession()).toMatchObject({ [original!.id]: 100, [fork!.id]: 1, [other!.id]: 20 })
  expect(fork).toMatchObject({
    usage: { outputTokens: 101 },
    imported: { inheritedUsage: { outputTokens: 100 } },
  })

  const next = await client.call('sessions.continue', {
    id: OTHER,
    text: 'And?',
    cwd: home,
    env: treeline.env,
  })
  await treeline.settled(next.id)
  expect(JSON.stringify(treeline.model.requests.at(-1))).toMatch(/"a".*Text of a.*"b".*Text of b/)

  await client.call('sessions.delete', { id: ID })
  expect(await bySession()).toMatchObject({ [fork!.id]: 101 })

  // As format 4 left them: without keys, and with a cursor that an earlier reader wrote.
  const db = new Sqlite(join(treeline.dataFolder, 'treeline.db'))
  db.exec(`UPDATE requests SET key = NULL;
    UPDATE importCursors SET body = json_set(json_remove(body, '$.bytes', '$.opening'), '$.fingerprint', 'old')`)
  db.close()
  await client.call('import.run', { path: join(home, fileOf(FORK)) })
  await client.call('import.run', { path: join(home, fileOf(ID)) })
  expect(await bySession()).toMatchObject({ [original!.id]: 100, [fork!.id]: 1 })
})

test('a later export imports whole, and costs nothing more where it was made', async () => {
  const scenes = { GO: [call('WebSearch', { query: 'tides' }), say('Found')] }
  const [source, copy] = await Promise.all([startTreeline({ scenes }), startTreeline()])
  const folder = join(source.root, 'out')
  const { id } = await source.run('GO', { permissionMode: 'bypassPermissions' })
  const transfer = async () => {
    await source.client.call('sessions.export', { id, folder })
    await copy.client.call('import.run', { path: folder })
  }
  // The first export is as the last release wrote it, and is in the archive as that release left it.
  const [file] = (await source.client.call('sessions.export', { id, folder })).files as [string]
  const old = (await readFile(file, 'utf8'))
    .replaceAll('"isItemized":true,', '')
    .replace(/^.*"treeline-request".*\n/gm, '')
  await writeFile(file, old)
  await copy.client.call('import.run', { path: folder })
  const db = new Sqlite(join(copy.dataFolder, 'treeline.db'))
  const sql = "UPDATE importCursors SET body = json_set(json_remove(body, '$.bytes'), '$.lines.lead', ?)"
  db.prepare(sql).run(old.split('\n').length - 1)
  db.close()
  for (const text of ['Second', 'Third']) {
    await source.client.call('agents.send', { id, text })
    await source.settled(id)
    await transfer()
  }
  const spent = await total(source)
  const said = async (treeline: TestTreeline) =>
    (await treeline.transcript(id)).flatMap((entry) => ('content' in entry ? [entry.content] : []))
  expect(await said(copy)).toEqual(await said(source))
  expect(await total(copy)).toMatchObject({
    requests: spent.requests,
    costUsd: expect.closeTo(spent.costUsd!, 9),
  })

  await source.client.call('sessions.delete', { id })
  expect(await source.client.call('import.run', { path: folder })).toMatchObject({ sessions: 1 })
  expect(await total(source)).toEqual(spent)
})

test('a continued session has only the last branch, with its dates and its model', async () => {
  const turn = (name: string, parentUuid: string | null) => [
    user(name, { parentUuid }),
    { ...billed('claude-opus-5-5', {}), uuid: name },
  ]
  const parallel = [
    reply(toolUse('a', 'Read', {}), { id: 'm' }, { uuid: 'a' }),
    reply(toolUse('b', 'Read', {}), { id: 'm' }),
    toolResult('b', 'KEPT-2'),
    toolResult('a', 'KEPT-1', { parentUuid: 'a', uuid: 'results' }),
  ]
  const text = lines(ID, [
    ...[...turn('REWOUND-0', null), ...turn('KEPT-0', null), ...parallel],
    ...[...turn('REWOUND-1', 'results'), ...turn('KEPT-3', 'results'), ...turn('REWOUND-2', 'KEPT-3')],
    { type: 'attachment', uuid: 'hook', parentUuid: 'KEPT-3' },
    ...turn('KEPT-4', 'hook'),
  ])
  const treeline = await startTreeline({ homeFiles: { [fileOf(ID)]: text } })
  const { client, env, project: cwd, root } = treeline
  await importAll(treeline)
  const { id } = await sessionOf(treeline, ID)
  await client.call('sessions.export', { id, folder: join(root, 'out') })
  await client.call('import.run', { path: join(root, 'out') })
  for (const session of await client.call('sessions.list', { all: true })) {
    const next = await client.call('sessions.continue', { id: session.id, text: 'Next', cwd, env })
    expect(await treeline.settled(next.id)).toMatchObject({ state: 'completed', model: 'claude-opus-5-5' })
    const sent = JSON.stringify(treeline.model.requests.at(-1)).match(/(REWOUND|KEPT)-\d/g)
    expect(sent).toEqual([0, 1, 2, 3, 4].map((index) => `KEPT-${index}`))
    expect((await treeline.transcript(next.id))[0]).toMatchObject({ at: START + 2000 })
  }
})

test('linked folders are followed once, and what cannot be read or written is told in plain words', async () => {
  const treeline = await startTreeline({
    homeFiles: { [`dotfiles/shop/${ID}.jsonl`]: lines(ID, [user('Go')]), '.claude/projects/note': '' },
  })
  const { client, home } = treeline
  const projects = join(home, '.claude/projects')
  await symlink(join(home, 'dotfiles/shop'), join(projects, 'shop'))
  await symlink(projects, join(home, 'dotfiles/shop/back'))
  await symlink(join(home, 'gone'), join(projects, 'broken'))
  expect(await importAll(treeline)).toMatchObject({
    ...{ sessions: 1, unchanged: 0 },
    problems: [{ path: join(projects, 'broken'), message: expect.stringContaining('is gone') }],
  })
  const file = join(projects, 'note')
  for (const refused of [
    () => client.call('import.run', { path: join(file, 'below') }),
    () => client.call('sessions.export', { id: ID, folder: file, format: 'md' }),
    () => client.call('sessions.export', { id: ID, folder: join(file, 'below') }),
  ]) {
    await expect(refused()).rejects.toThrow(`: ${file} is a file, not a folder.`)
  }
})

test('watching finds a subagent whose lead is quiet, and a deleted session stays away until it grows', async () => {
  const child = `.claude/projects/shop/${ID}/subagents/agent-x.jsonl`
  const spawn = reply(toolUse('a', 'Agent', { prompt: 'Dig', name: 'digger', team_name: 'crew' }))
  const launched = toolResult('a', 'Ok', { toolUseResult: { agentId: 'x', status: 'async_launched' } })
  const treeline = await startTreeline({
    homeFiles: {
      [fileOf(ID)]: lines(ID, [user('Quiet'), spawn, launched]),
      [child]: lines(ID, [user('Dig')]),
      [fileOf(OTHER)]: lines(OTHER, [user('Deleted'), reply('Done')]),
    },
  })
  const { home, env } = treeline
  const anHourAgo = new Date(Date.now() - 3_600_000)
  for (const path of [fileOf(ID), child]) await utimes(join(home, path), anHourAgo, anHourAgo)
  const shows = (...titles: string[]) =>
    vi.waitFor(async () => {
      const sessions = await treeline.client.call('sessions.list', { all: true })
      expect(sessions.map(({ title }) => title).sort()).toEqual(titles)
    }, 15_000)

  await treeline.client.call('watch.set', { on: true, env })
  await shows('Deleted')
  await treeline.client.call('sessions.delete', { id: OTHER })
  await treeline.restart()
  await writeFiles(home, { [fileOf(FORK)]: lines(FORK, [user('New')]) })
  await shows('New')
  await appendFile(join(home, child), lines(ID, [reply('Digging')]))
  await shows('New', 'Quiet')
  expect((await treeline.tree(ID))[1]).toMatchObject({ kind: 'subagent', depth: 1, name: 'digger' })
  await appendFile(join(home, fileOf(OTHER)), lines(OTHER, [user('Again')]))
  await shows('Deleted', 'New', 'Quiet')
})
