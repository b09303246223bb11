import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { BUILT_IN_MODELS } from '#shared/models'
import { jsonl, reply, toolResult, toolUse, user } from '#testing/claude-files'
import { held, nextItem, requestsOf, runMany, spawn } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { attempts, call, calls, say } from '../../electron/demo/script'
import { json } from '#testing/cli'

const MINUTE = 60_000
const DAY = 24 * 60 * MINUTE
const SOURCE_ID = '11111111-2222-4333-8444-555555555555'
const CLAUDE_FILE = `.claude/projects/-code-shop/${SOURCE_ID}.jsonl`

test('usage adds up by local day, project, model and type, and outlives a deleted session', async () => {
  // Kathmandu is 5:45 ahead of UTC. The first reply is written a second before its midnight, the second after.
  const ahead = 345 * MINUTE
  const midnight = Math.floor((Date.now() + ahead) / DAY) * DAY - ahead - DAY
  const dateOf = (time: number) => new Date(time + ahead).toISOString().slice(0, 10)
  const lines = [user('Hello'), reply('One'), user('Again'), reply('Two')]
  const treeline = await startTreeline({
    env: { TZ: 'Asia/Kathmandu' },
    models: { 'claude-new-9': BUILT_IN_MODELS['claude-sonnet-5-6']! },
    homeFiles: { [CLAUDE_FILE]: jsonl(lines, { cwd: '/code/shop/.claude/worktrees/fix' }, midnight - 2000) },
    scenes: { GO: [calls(spawn('CHILD', { model: 'claude-new-9' }))] },
  })
  await treeline.cli(['import'])
  const session = await treeline.run('GO')
  const [lead] = await treeline.tree(session.id)
  const rows = async (by: string, ...more: string[]) =>
    (await json(treeline, 'usage', '--by', by, ...more)).rows

  expect(await rows('day', '--days', '3', '--source', 'claude-code')).toMatchObject([
    { key: dateOf(midnight - 1), requests: 1, inputTokens: 100, costUsd: 0.0003 },
    { key: dateOf(midnight), requests: 1, imported: { requests: 1 } },
    { requests: 0 },
  ])
  const first = dateOf(midnight - 1)
  expect(await json(treeline, 'usage', '--since', first, '--until', first.replaceAll('-', ''))).toMatchObject(
    {
      ...{ days: 1, since: first, until: first },
      total: { requests: 1 },
    },
  )
  expect(await rows('model', '--since', 'yesterday', '--days', '1')).toMatchObject([{ requests: 1 }])
  for (const [since, fault] of [
    ['2026-02-30', 'year first'],
    ['today', 'is after the last'],
  ]) {
    expect(await treeline.cli(['usage', '--since', since!, '--until', first])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(fault!),
    })
  }
  const report = await treeline.client.call('usage.report', {})
  expect(report.total).toMatchObject({ requests: 5, costUsd: null, imported: { requests: 2 } })
  expect(report.total.knownCostUsd).toBeCloseTo(lead!.usage.costUsd! + 0.0006, 9)
  expect(report.byProject.map(({ key }) => key)).toEqual([treeline.project, '/code/shop'])
  expect(report.byAgentType).toMatchObject([
    { key: 'lead', requests: 4 },
    { key: 'general-purpose', requests: 1, costUsd: null },
  ])
  expect(report.bySession).toMatchObject([{ title: 'GO', leadId: lead!.id }, { title: 'Hello' }])
  const { stdout } = await treeline.cli(['usage', '--by', 'model'])
  expect(stdout).toMatch(/^unknown .* claude-new-9$/m)
  expect(stdout).toMatch(/^\$0\.\d\d \+ unknown .* total$/m)
  expect((await treeline.cli(['usage', '--days', '0'])).stderr).toContain('a whole number from 1 to 3660')

  for (const { key } of report.bySession) await treeline.client.call('sessions.delete', { id: key })
  await treeline.restart()
  const after = await treeline.client.call('usage.report', {})
  expect(after).toMatchObject({ total: { requests: 3, imported: { requests: 0 } }, bySession: [] })
  expect(after.spending.todayUsd).toBeCloseTo(report.spending.todayUsd, 9)
  expect(after.spending.todayUsd).toBeGreaterThan(after.total.knownCostUsd)
})

test('the command line lists every session’s usage, and the window the dearest ten', async () => {
  const treeline = await startTreeline({ git: false })
  await runMany(treeline, 11)
  expect((await json(treeline, 'usage', '--by', 'session')).rows).toHaveLength(11)
  expect((await treeline.client.call('usage.report', {})).bySession).toHaveLength(10)
})

test('a spent budget holds a spawn as it holds a request', async () => {
  const treeline = await startTreeline({ scenes: { GO: [calls(spawn('CHILD'))] } })
  const session = await treeline.run('GO', { maxBudgetUsd: 0.0001 })
  expect(session).toMatchObject({ state: 'needs-input', agents: 1 })
})

test('the inspector gives what was sent and who chose it, whatever the files say now', async () => {
  const treeline = await startTreeline({
    files: {
      'CLAUDE.md': '\ufeff규칙 🌲\r\n\r\nUse tabs.\r\n',
      '.claude/settings.json': '{"permissions": {"deny": ["WebFetch"]}, "model": "opus"}',
    },
    homeFiles: {
      '.claude/agents/checker.md':
        '---\nname: checker\ndescription: Checks\nmodel: haiku\npermissionMode: plan\ntools: Read, Grep, WebFetch\ndisallowedTools: Grep\n---\nCheck it.',
    },
    scenes: {
      GO: [
        calls(
          spawn('FIRST', { subagent_type: 'checker' }),
          spawn('SECOND', { subagent_type: 'checker', model: 'fable', effort: 'low' }),
          spawn('THIRD'),
        ),
      ],
      FIRST: [call('Read', { file_path: 'CLAUDE.md' }), say('Fine')],
    },
  })
  const { id } = await treeline.run('GO', { permissionMode: 'acceptEdits' })
  await writeFile(join(treeline.project, 'CLAUDE.md'), 'Use spaces.')
  await treeline.client.call('agents.send', { id, text: '/fork Look again' })
  await treeline.settled(id)
  const tree = await treeline.tree(id)
  const agents = ['GO', 'first', 'second', 'third', 'Look again'].map((name) =>
    tree.find(({ description }) => description === name)!,
  )
  const setupOf = ({ id }: { id: string }) => treeline.client.call('agents.setup', { id })
  const setups = await Promise.all(agents.map(setupOf))
  expect(setups.map(({ model, effort, mode }) => [model.by, effort.by, mode?.by])).toEqual([
    ['settings', 'default', 'user'],
    ['definition', 'parent', 'override'],
    ['call', 'call', 'override'],
    ['parent', 'parent', 'parent'],
    ['parent', 'parent', 'parent'],
  ])
  expect(setups[4]!.toolNames).toEqual(setups[0]!.toolNames)
  expect(setups[1]!.keptOutTokens).toBe(agents[1]!.contextTokens - 1)
  expect(setups[4]!.keptOutTokens).toBeLessThan(100)
  expect(setups[0]!.keptOutTokens).toBe(setups.slice(1).reduce((sum, setup) => sum + setup.keptOutTokens, 0))
  await treeline.client.call('sessions.configure', { id, model: 'haiku' })
  expect((await setupOf({ id })).model).toEqual({ value: 'claude-haiku-5-5', by: 'user' })

  const { task, prompt, context } = await treeline.client.call('agents.inspect', { id: agents[1]!.id })
  const sent = requestsOf(treeline, 'FIRST')[0]!.system as { text: string }[]
  const whole = (parts: { text: string }[]) => parts.map(({ text }) => text).join('\n\n')
  expect([task, whole(prompt!.parts)]).toEqual(['FIRST', whole(sent)])
  expect(prompt!.parts.slice(0, 3)).toMatchObject([
    { kind: 'definition', path: join(treeline.home, '.claude/agents/checker.md'), text: 'Check it.' },
    { kind: 'environment' },
    {
      kind: 'instructions',
      path: join(treeline.project, 'CLAUDE.md'),
      text: expect.stringMatching(/^The user[^]*🌲\s+Use tabs\.\s*$/),
    },
  ])
  expect(prompt!.tools).toMatchObject([{ name: 'Read', origin: 'built-in' }])
  expect(prompt!.withheld).toEqual(
    expect.arrayContaining([
      { name: 'Bash', reason: 'not-listed' },
      { name: 'Grep', reason: 'disallowed' },
      { name: 'WebFetch', reason: 'rule', detail: join(treeline.project, '.claude/settings.json') },
      { name: 'AskUserQuestion', reason: 'lead-only' },
    ]),
  )
  expect(Object.values(context).reduce((sum, tokens) => sum + tokens)).toBe(agents[1]!.contextTokens)
  expect(Object.entries(context).filter(([, tokens]) => tokens === 0)).toEqual([['unrecorded', 0]])
})

test('a timeline tells a prompt from work, and marks a refusal at its result', async () => {
  const treeline = await startTreeline({
    scenes: { GO: [calls(spawn('CHILD'))], CHILD: [call('Bash', { command: 'touch mark' })] },
  })
  const { id } = await treeline.run('GO')
  const timeline = () => treeline.client.call('sessions.timeline', { id })
  expect((await timeline()).lanes.map(({ ongoing }) => ongoing)).toEqual(['agents', 'user'])

  const item = await nextItem(treeline, 'permission')
  await treeline.client.call('inbox.deny', { id: item.id })
  await treeline.settled(id)
  const { lanes, wallMs, ms } = await timeline()
  const [lead, child] = lanes
  const { entries, items } = await treeline.client.call('transcript.read', { id: child!.agentId })
  expect(child).toMatchObject({
    ongoing: null,
    totals: { user: items[0]!.resolvedAt! - item.createdAt },
    denials: [{ tool: 'Bash', seq: entries.find(({ kind }) => kind === 'result')!.seq }],
  })
  expect(lead!.spans.map(({ activity }) => activity)).toEqual(['model', 'agents', 'model'])
  expect(wallMs).toBeLessThanOrEqual(ms - child!.totals.user)
})

test('a long imported timeline is bounded, keeps exact totals, and leaves out the night', async () => {
  const turns = (from: number) =>
    Array.from({ length: 1500 }, (_, index) => `call${from + index}`).flatMap((id) => [
      reply(toolUse(id, 'Bash', { command: 'ls' })),
      toolResult(id, 'a'),
    ])
  const day = (from: number, start: number) => jsonl([user('Go'), ...turns(from), reply('Done')], {}, start)
  const start = Date.UTC(2026, 0, 1)
  const treeline = await startTreeline({
    homeFiles: { [CLAUDE_FILE]: day(0, start) + day(1500, start + DAY) },
  })
  await treeline.cli(['import'])
  const { lanes, ...timeline } = await treeline.client.call('sessions.timeline', { id: SOURCE_ID })
  expect(timeline).toMatchObject({ ms: 6_002_000, breaks: [{ offset: 3_001_000, ms: DAY - 3_001_000 }] })
  expect(lanes).toMatchObject([{ isCondensed: true, totals: { model: 3_002_000, tool: 3_000_000, user: 0 } }])
  expect(lanes[0]!.spans.length).toBeLessThanOrEqual(400)
  expect(lanes[0]!.spans.reduce((sum, { ms }) => sum + ms, 0)).toBe(timeline.ms)
})

test('a timeline shows the wait for a rate limit, apart from the model’s time and across a restart', async () => {
  const limited = { error: { status: 429, retryAfter: 2 } }
  const treeline = await startTreeline({ scenes: { GO: [attempts(limited, say('Through.'))] } })
  const { id } = await treeline.start('GO')
  const lane = async () => (await treeline.client.call('sessions.timeline', { id })).lanes[0]!
  await treeline.settled(id)
  await treeline.restart()
  const { spans, totals } = await lane()
  expect(spans.map(({ activity }) => activity)).toEqual(['api', 'model'])
  expect(totals.api).toBeGreaterThan(1500)
})

test('a session is unread from its end until it is marked or goes on, and its cost counts from any moment', async () => {
  const last = held(say('never'))
  const treeline = await startTreeline({ scenes: { GO: [say('One.'), say('Two.'), last.step] } })
  const first = await treeline.run('GO')
  const { id } = first
  expect(first.unread).toBe(true)
  await treeline.client.call('sessions.update', { id, unread: false })
  await treeline.restart()
  expect((await treeline.settled(id)).unread).toBe(false)

  const at = Date.now()
  await treeline.client.call('agents.send', { id, text: 'Again' })
  const second = await treeline.settled(id)
  expect(second.unread).toBe(true)
  const { costUsd } = await treeline.client.call('usage.since', { at })
  expect(costUsd).toBeCloseTo(second.usage.costUsd! - first.usage.costUsd!, 9)

  await treeline.client.call('agents.send', { id, text: 'Once more' })
  await last.reached
  await treeline.client.call('agents.stop', { id })
  expect(await treeline.settled(id)).toMatchObject({ state: 'stopped', unread: false })
})
