import { existsSync } from 'node:fs'
import { appendFile, readFile, rename, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test, vi } from 'vitest'
import type { ArchiveFilter } from '#shared/archive'
import type { Change } from '#shared/protocol'
import type { Agent } from '#shared/sessions'
import { jsonl, reply, toolError, toolResult, toolUse, user } from '#testing/claude-files'
import { spawn } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { call, calls, say } from '../../electron/demo/script'
import { json, startCli } from '#testing/cli'

const ID = '11111111-1111-4111-8111-111111111111'
const LEAD = `.claude/projects/shop/${ID}.jsonl`
const CHILD = `.claude/projects/shop/${ID}/subagents/agent-x.jsonl`
const DAY = 24 * 60 * 60 * 1000

const delegation = [
  user('파일 권한을 확인해'),
  reply({ type: 'thinking', thinking: 'Delegate it', signature: 'foreign' }, { id: 'm', output: 1 }),
  reply(toolUse('a', 'Agent', { prompt: 'MARK it', description: 'Mark', subagent_type: 'marker' }), {
    id: 'm',
  }),
  toolResult('a', 'Started', { toolUseResult: { agentId: 'x', status: 'async_launched' } }),
  reply(toolUse('b', 'Read', { file_path: 'foo-bar.ts' })),
]
const attempt = [user('MARK it'), reply(toolUse('c', 'Bash', { command: 'touch mark' }))]
const denial = [
  toolError('c', 'Not here.', { permissionDecision: { decision: 'reject', reasonType: 'asyncAgent' } }),
  reply('All went well.'),
]

const lines = ({ project }: TestTreeline, each: Record<string, unknown>[]) =>
  jsonl(each, { sessionId: ID, cwd: project }, Date.now())

const writeSession = (treeline: TestTreeline) =>
  writeFiles(treeline.home, {
    [LEAD]: lines(treeline, delegation),
    [CHILD]: lines(treeline, [...attempt, ...denial]),
  })

/** Everything about a tree but its ids and times. */
const shapeOf = (agents: Agent[]) =>
  agents.map(
    ({
      parentId,
      retryOf,
      callId,
      depth,
      kind,
      type,
      description,
      state,
      background,
      denials,
      result,
      model,
      usage,
    }) => ({
      ...{ callId, depth, kind, type, description, state, background, denials, result, model },
      usage: { ...usage, costUsd: usage.costUsd?.toFixed(9) },
      links: [parentId, retryOf].map((id) => agents.findIndex((agent) => agent.id === id)),
    }),
  )

async function follow({ client }: TestTreeline): Promise<Change[]> {
  const changes: Change[] = []
  client.on('change', (change) => changes.push(change))
  await client.call('overview.subscribe', {})
  return changes
}

test('an import is searchable, listed, read-only and out of the live view, and can be retried and continued', async () => {
  const treeline = await startTreeline({
    files: { '.claude/agents/marker.md': '---\nname: marker\ndescription: Marks\n---\nYou mark things.' },
  })
  const { client, project } = treeline
  await writeSession(treeline)
  expect(await client.call('sessions.list', { all: true })).toEqual([])
  const changes = await follow(treeline)

  expect(await json(treeline, 'import')).toMatchObject({
    sessions: 1,
    agents: 1,
    messages: 9,
    denials: 1,
    problems: [],
  })
  expect(await client.call('import.run', { env: treeline.env })).toMatchObject({
    sessions: 0,
    unchanged: 1,
    messages: 0,
  })
  const [session] = await json(treeline, 'ls', '--all')
  expect(session).toMatchObject({
    source: 'claude-code',
    sourceId: ID,
    project,
    state: 'denied',
    usage: { outputTokens: 40 },
  })
  expect([await client.call('sessions.list', {}), await treeline.inbox()]).toEqual([[], []])
  expect(changes.flatMap(({ sessions, agents, items }) => [...sessions, ...agents, ...items])).toEqual([])
  expect(changes[0]!.archived).toEqual([session.id])

  const [lead, child] = await treeline.tree(session.id)
  expect(await treeline.tree(ID)).toEqual([lead, child])
  expect(await json(treeline, 'search', '권한')).toMatchObject([
    { sessionId: session.id, agentId: lead!.id, seq: 1, highlights: [[3, 5]] },
  ])
  expect(await client.call('transcript.find', { id: session.id, query: 'O-BAR' })).toEqual([5])
  const matching: ArchiveFilter = {
    project,
    state: 'denied',
    agentType: 'marker',
    model: 'claude-sonnet-5-6',
    source: 'claude-code',
    hadDenials: true,
    archived: true,
    from: Date.now() - DAY,
    to: Date.now() + DAY,
  }
  const others: ArchiveFilter = {
    project: '/',
    state: 'running',
    agentType: 'Plan',
    model: 'x',
    source: 'treeline',
    hadDenials: false,
    archived: false,
    from: Date.now() + DAY,
    to: 0,
  }
  expect(await client.call('archive.list', { filter: matching })).toEqual({ sessions: [session], total: 1 })
  for (const [key, value] of Object.entries(others)) {
    expect(await client.call('archive.list', { filter: { [key]: value } }), key).toEqual({
      sessions: [],
      total: 0,
    })
  }
  expect(await client.call('archive.facets', {})).toMatchObject({
    state: [{ value: 'denied', count: 1 }],
    agentType: [{ value: 'lead' }, { value: 'marker' }],
  })

  const { items } = await client.call('transcript.read', { id: child!.id })
  for (const refused of [
    () => client.call('agents.send', { id: child!.id, text: 'Hello' }),
    () => client.call('agents.stop', { id: session.id }),
    () => client.call('agents.retry', { id: session.id }),
    () => client.call('sessions.configure', { id: session.id, model: 'opus' }),
    () => client.call('inbox.allow', { id: items[0]!.id }),
  ]) {
    await expect(refused()).rejects.toThrow('Continue in Treeline')
  }
  expect(treeline.model.requests).toEqual([])

  const retry = await json(treeline, 'retry', child!.id)
  expect(retry).toMatchObject({ kind: 'lead', type: 'marker' })
  expect(await treeline.settled(retry.id)).toMatchObject({
    source: 'treeline',
    cwd: project,
    state: 'completed',
  })
  expect(await treeline.transcript(retry.id)).toContainEqual(
    expect.objectContaining({ content: [{ type: 'text', text: 'MARK it' }] }),
  )
  await expect(client.call('agents.retry', { id: child!.id })).rejects.toThrow('retried already')

  // The scripted API refuses an unanswered call and a foreign signature, both of which the import has.
  const next = await json(treeline, 'continue', session.id, 'And now?')
  expect(await treeline.settled(next.id)).toMatchObject({ state: 'completed', title: session.title })
  expect(JSON.stringify(treeline.model.requests.at(-1))).toMatch(/권한을[^]*foo-bar\.ts[^]*And now\?/)

  await client.call('sessions.update', { id: session.id, title: 'Mine', pinned: true })
  await appendFile(
    join(treeline.home, LEAD),
    lines(treeline, [toolResult('b', 'Late'), { type: 'ai-title', aiTitle: 'Theirs' }]),
  )
  expect(await client.call('import.run', { env: treeline.env })).toMatchObject({ updated: 1, messages: 1 })
  expect(await client.call('archive.list', { limit: 1 })).toMatchObject({
    sessions: [{ title: 'Mine' }],
    total: 3,
  })
})

test('a retry whose folder is gone says how to name another', async () => {
  const gone = { sessionId: ID, cwd: '/gone' }
  const treeline = await startTreeline({
    homeFiles: { [LEAD]: jsonl(delegation, gone), [CHILD]: jsonl([...attempt, ...denial], gone) },
  })
  await treeline.client.call('import.run', { env: treeline.env })
  const [, child] = await treeline.tree(ID)
  expect((await treeline.cli(['retry', child!.id])).stderr).toMatch(/\/gone does not exist.*--cwd/)
  const { id } = await json(treeline, 'retry', child!.id, '--cwd', '.')
  expect(await treeline.settled(id)).toMatchObject({ cwd: treeline.project, state: 'completed' })
})

test('watching shows a running session with its subagents and denials, and survives a restart', async () => {
  const treeline = await spawnTreeline({ key: false })
  const changes = await follow(treeline)
  const old = '.claude/projects/shop/old.jsonl'
  await treeline.client.call('watch.set', { on: true, env: treeline.env })
  await writeFiles(treeline.root, { [old]: jsonl([user('Long ago')]) })
  await utimes(join(treeline.root, old), 1, 1)
  await rename(join(treeline.root, '.claude'), join(treeline.home, '.claude'))
  const eventually = (check: () => Promise<void> | void) => vi.waitFor(check, { timeout: 15_000 })

  await writeFiles(treeline.home, { [LEAD]: lines(treeline, delegation) })
  await eventually(() =>
    expect(changes.at(-1)?.sessions).toMatchObject([{ watched: true, state: 'working' }]),
  )
  const { id } = changes.at(-1)!.sessions[0]!
  const streamed: number[] = []
  treeline.client.on('entries', ({ entries }) => streamed.push(...entries.map(({ seq }) => seq)))
  await treeline.client.call('transcript.subscribe', { id })
  await writeFiles(treeline.home, { [CHILD]: lines(treeline, attempt) })
  await appendFile(join(treeline.home, LEAD), lines(treeline, [toolResult('b', 'Read'), reply('Waiting.')]))
  await eventually(async () =>
    expect(await treeline.tree(id)).toMatchObject([
      { activity: 'Waiting for 1 agent' },
      { state: 'working', activity: 'Running touch mark' },
    ]),
  )
  expect(streamed).toEqual([6, 7])
  await expect(treeline.client.call('sessions.delete', { id })).rejects.toThrow('while it runs')

  await treeline.restart({ kill: true })
  await appendFile(join(treeline.home, CHILD), lines(treeline, denial))
  await eventually(async () =>
    expect(await treeline.tree(id)).toMatchObject([{ state: 'completed' }, { state: 'denied' }]),
  )
  expect(await treeline.inbox()).toMatchObject([{ cause: 'background', input: { command: 'touch mark' } }])
  const offered = (await treeline.cli(['inbox'])).stdout.match(/(?<=^ +treeline )\w+/gm)
  expect(offered).toEqual(['retry', 'deny'])
  expect(await treeline.transcript(id)).toHaveLength(7)

  expect(await json(treeline, 'watch', 'off')).toMatchObject({ watching: false })
  expect(await treeline.client.call('overview.subscribe', {})).toMatchObject({ sessions: [], items: [] })
  expect(await treeline.client.call('sessions.list', { all: true })).toMatchObject([{ id, watched: false }])
  expect(treeline.model.requests).toEqual([])
})

test('a session of Treeline’s own is exported and imported whole, archived, resumed and deleted', async () => {
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('CHILD', { run_in_background: true }))],
      CHILD: [
        calls(spawn('DEEP')),
        call('Bash', { command: 'touch mark' }),
        say('A ```fence``` and a zebra.'),
      ],
      DEEP: [say('It is a List<Tree>.')],
    },
  })
  const { client, root } = treeline
  const session = await treeline.run('LEAD')
  const { id } = session
  const [, child] = await treeline.tree(id)
  expect(await client.call('archive.search', { query: 'zebra' })).toContainEqual(
    expect.objectContaining({ agentId: child!.id }),
  )
  await client.call('agents.retry', { id: child!.id })
  await treeline.settled(id)
  await expect(client.call('sessions.delete', { id })).rejects.toThrow('Stop it first')
  await expect(client.call('sessions.update', { id, archived: true })).rejects.toThrow('Stop it first')
  await client.call('inbox.deny', { id: (await treeline.inbox())[0]!.id })
  await treeline.settled(id)

  const { files } = await json(treeline, 'export', id, join(root, 'out'))
  const folder = join(root, 'out', treeline.project.replace(/[^a-z0-9]/gi, '-'))
  expect(files.slice(0, 2)).toEqual([
    join(folder, `${id}.jsonl`),
    join(folder, id, 'subagents', `agent-${child!.id}.jsonl`),
  ])
  await client.call('import.run', { path: join(root, 'out') })
  const [copy] = (await client.call('archive.list', { filter: { source: 'claude-code' } })).sessions
  expect(shapeOf(await treeline.tree(copy!.id))).toEqual(shapeOf(await treeline.tree(id)))
  const markdown = await client.call('sessions.export', { id, folder: root, format: 'md' })
  expect(await readFile(markdown.files[0]!, 'utf8')).toMatch(
    /^# LEAD\n[^]*\*\*Denied\*\*[^]*> A ```fence``` and a zebra\.[^]*\n```markdown\nIt is a List<Tree>\.\n```\n/,
  )

  const changes = await follow(treeline)
  await json(treeline, 'archive', id)
  expect([changes.at(-1)!.archived, await client.call('sessions.list', {})]).toEqual([[id], []])
  await client.call('agents.send', { id, text: 'Again' })
  expect(await treeline.settled(id)).toMatchObject({ archived: false })

  await writeFiles(treeline.dataFolder, { [`sessions/${id}/output.txt`]: 'Long output' })
  expect(await treeline.cli(['delete', id])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/ignored files that were set aside\? Add --yes/),
  })
  await json(treeline, 'delete', id, '--yes')
  expect(changes.at(-1)!.deleted).toEqual([id])
  expect(existsSync(join(treeline.dataFolder, 'sessions', id))).toBe(false)
  const hits = await client.call('archive.search', { query: 'zebra' })
  expect(new Set(hits.map(({ sessionId }) => sessionId))).toEqual(new Set([copy!.id]))
})

test('agents that started side by side keep their order through an export', async () => {
  const children = ['A', 'B', 'C', 'D', 'E', 'F']
  const lead = children.map((prompt) => reply(toolUse(prompt, 'Agent', { prompt, description: prompt })))
  const at = { timestamp: '2026-01-01T00:00:00Z', isSidechain: true, parentUuid: null }
  const treeline = await startTreeline({
    homeFiles: { [LEAD]: jsonl([...lead, ...children.map((prompt) => user(prompt, at))], { sessionId: ID }) },
  })
  const { client, root, env } = treeline
  await client.call('import.run', { env })
  const [original] = await client.call('sessions.list', { all: true })
  await client.call('sessions.export', { id: original!.id, folder: join(root, 'out'), format: 'jsonl' })
  await client.call('import.run', { path: join(root, 'out') })
  const copy = (await client.call('sessions.list', { all: true })).find(({ id }) => id !== original!.id)
  expect((await treeline.tree(copy!.id)).slice(1).map(({ description }) => description)).toEqual(children)
})

test('old sessions leave the live view unless pinned, and are deleted only if the settings say so', async () => {
  const treeline = await startTreeline()
  const [old, pinned, recent] = await Promise.all(
    ['Old', 'Pinned', 'Recent'].map((prompt) => treeline.run(prompt)),
  )
  await treeline.client.call('sessions.update', { id: pinned!.id, pinned: true })
  const db = new Sqlite(join(treeline.dataFolder, 'treeline.db'))
  db.prepare('UPDATE agents SET updatedAt = ? WHERE sessionId != ?').run(Date.now() - 31 * DAY, recent!.id)
  db.close()
  const titles = async (all: boolean) =>
    (await treeline.client.call('sessions.list', { all })).map(({ title }) => title).sort()

  await treeline.restart()
  expect([await titles(false), await titles(true)]).toEqual([
    ['Pinned', 'Recent'],
    ['Old', 'Pinned', 'Recent'],
  ])
  await writeFiles(treeline.dataFolder, { 'settings.json': '{"deleteAfterDays": 30}' })
  await treeline.restart()
  expect(await titles(true)).toEqual(['Pinned', 'Recent'])
  await expect(treeline.tree(old!.id)).rejects.toThrow('No session')
})

test('Ctrl+C cancels an import, and the next one completes it', async () => {
  const replies = Array.from({ length: 40_000 }, (_, index) => reply(`Step ${index}`))
  const treeline = await startTreeline({ homeFiles: { [LEAD]: jsonl(replies, { sessionId: ID }) } })
  const begun = new Promise((resolve) =>
    treeline.client.on('archive', ({ importing }) => importing?.messages && resolve(importing)),
  )
  const { child, output } = startCli(treeline, ['import', '--json'])
  await begun
  child.kill('SIGINT')
  expect((await child).exitCode).toBe(130)
  const { cancelled, messages } = JSON.parse(output())
  expect([cancelled, messages < replies.length]).toEqual([true, true])

  expect(await treeline.client.call('import.run', { env: treeline.env })).toMatchObject({
    messages: replies.length - messages,
  })
  expect(await treeline.client.call('sessions.list', { all: true })).toMatchObject([
    { usage: { outputTokens: 400_000 } },
  ])
})
