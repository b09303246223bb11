import { describe, expect, test } from 'vitest'
import { entriesOf, fileIn, held, spawn, statesOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import {
  attempts,
  call,
  calls,
  say,
  scenes,
  type Script,
  type Step,
  type Turn,
} from '../../electron/demo/script'

const files = { 'a.txt': 'Some line of text.\n'.repeat(40) }
const read = call('Read', { file_path: 'a.txt' })
const wantsSummary = ({ lastUserText }: Turn) => lastUserText.includes('Your context is being compacted')

function withSummary(script: Script, summary: Step = say('SUMMARY of it all.')): Script {
  return (turn) =>
    wantsSummary(turn) ? (typeof summary === 'function' ? summary(turn) : summary) : script(turn)
}

test(
  'a session of 500 turns compacts as it goes, finishes, and keeps its whole transcript',
  { timeout: 300_000 },
  async () => {
    let turns = 0
    const treeline = await startTreeline({
      files,
      env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '1.5' },
      script: withSummary(() => (++turns < 500 ? read : say('Finished.'))),
    })
    const { id, result } = await treeline.run('Read it over and over')
    expect(result).toBe('Finished.')
    expect(await entriesOf(treeline, id, 'result')).toHaveLength(499)
    const compactions = await entriesOf(treeline, id, 'compaction')
    expect(compactions.length).toBeGreaterThan(5)
    expect(Math.max(...compactions.map(({ tokensBefore }) => tokensBefore))).toBeLessThan(16_000)
    expect(JSON.stringify(treeline.model.requests.at(-1)!.messages[0])).toMatch(
      /SUMMARY of it all.*Read it over and over/,
    )
  },
)

describe('a context overflow', () => {
  const tooLong = { error: { status: 400, message: 'prompt is too long: 1000001 tokens > 1000000 maximum' } }

  test.each([
    ['as an error', tooLong],
    ['of images', { error: { status: 400, message: 'Too much media: 0 document pages + 101 images > 100' } }],
    [
      'as a stop reason',
      { ...call('Bash', { command: 'touch made' }), stopReason: 'model_context_window_exceeded' },
    ],
  ])('%s compacts and goes on, with the last results as they were', async (_name, overflow) => {
    const treeline = await startTreeline({
      files,
      script: withSummary(attempts(read, read, overflow, say('Went on.')) as Script),
    })
    expect((await treeline.run('GO', { permissionMode: 'bypassPermissions' })).result).toBe('Went on.')
    expect(treeline.model.requests.at(-1)!.messages).toMatchObject([
      { content: [{ text: expect.stringContaining('SUMMARY') }] },
      { content: [{ type: 'tool_use' }] },
      { content: [{ type: 'tool_result' }] },
    ])
    if ('calls' in overflow) expect(fileIn(treeline, 'made')).toBeUndefined()
  })

  test('of the request for a summary too is met with less of the history, and a call in place of one is forbidden', async () => {
    const treeline = await startTreeline({
      files,
      script: withSummary(
        attempts(read, tooLong, say('Went on.')) as Script,
        attempts(tooLong, read, say('SUMMARY')),
      ),
    })
    expect((await treeline.run('GO')).result).toBe('Went on.')
    expect(treeline.model.requests.at(-2)).toMatchObject({
      tool_choice: { type: 'none' },
      messages: [{ role: 'user' }],
    })
  })

  test('that no compaction mends fails with its cause', async () => {
    const treeline = await startTreeline({ files, script: withSummary(attempts(read, tooLong) as Script) })
    expect(await treeline.run('GO')).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('context window'),
    })
  })
})

describe('/compact', () => {
  test("restates children, team and tasks, leaves a child's conversation alone, and holds across a restart", async () => {
    const child = held(say('Child result.'))
    const start = calls(
      spawn('CHILD', { run_in_background: true }),
      spawn('MATE', { name: 'ada', teammate: true }),
      ['TaskCreate', { subject: 'Paint the shed' }],
    )
    const treeline = await startTreeline({
      files,
      script: withSummary(
        scenes({ LEAD: [attempts(start, say('Heard.'))], CHILD: [read, child.step], MATE: [] }),
      ),
    })
    const { id } = await treeline.start('LEAD')
    await expect
      .poll(async () => (await statesOf(treeline, id)).sort())
      .toEqual(['completed', 'waiting', 'working'])
    await treeline.client.call('agents.send', { id, text: '/compact mind the shed' })
    await expect.poll(() => entriesOf(treeline, id, 'compaction')).toMatchObject([{ trigger: 'manual' }])
    expect(JSON.stringify(treeline.model.requests.at(-1))).toContain('The user adds: mind the shed')

    await treeline.restart()
    child.open()
    await treeline.settled(id)
    const childId = (await treeline.tree(id)).find(({ description }) => description === 'child')!.id
    const [ofChild, ofLead] = treeline.model.requests.slice(-2)
    expect(ofChild!.messages).toHaveLength(3)
    expect(ofLead!.messages).toHaveLength(1)
    for (const fact of ['SUMMARY', childId, 'ada (idle)', 'Paint the shed', 'Child result.'])
      expect(JSON.stringify(ofLead!.messages)).toContain(fact)
  })

  test('asks for nothing but the summary, and a PreCompact hook can block it', async () => {
    const hooks = {
      PreCompact: [
        {
          matcher: 'manual',
          hooks: [{ type: 'command', command: 'if grep -q never; then echo No. >&2; exit 2; fi' }],
        },
      ],
    }
    const treeline = await startTreeline({
      homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
      script: withSummary(() => say('Hello.')),
    })
    const { id } = await treeline.run('GO')
    for (const [text, compactions] of [
      ['/compact never', 0],
      ['/compact', 1],
    ] as const) {
      await treeline.client.call('agents.send', { id, text })
      expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Hello.' })
      expect([(await entriesOf(treeline, id, 'compaction')).length, treeline.model.requests.length]).toEqual([
        compactions,
        compactions + 1,
      ])
    }
  })
})

test("a resumed subagent's compaction restates its parent's latest message, not its first task", async () => {
  const resume = call('SendMessage', { to: 'kid', message: 'Now the second job' })
  const treeline = await startTreeline({
    script: withSummary(scenes({ LEAD: [calls(spawn('CHILD', { name: 'kid' })), resume] })),
  })
  const { id } = await treeline.run('LEAD')
  const child = (await treeline.tree(id))[1]!
  await treeline.client.call('agents.send', { id: child.id, text: '/compact' })
  await treeline.settled(id)
  expect(await entriesOf(treeline, child.id, 'compaction')).toMatchObject([
    { restated: expect.stringContaining('Now the second job') },
  ])
})

test.each(['agents.interrupt', 'agents.stop'] as const)('%s ends a /compact for good', async (method) => {
  const summary = held(say('SUMMARY'))
  const treeline = await startTreeline({ script: withSummary(() => say('Done.'), summary.step) })
  const { id } = await treeline.run('Hello')
  await treeline.client.call('agents.send', { id, text: '/compact' })
  await summary.reached
  await treeline.client.call(method, { id })
  summary.open()
  await treeline.client.call('agents.send', { id, text: 'Go on' })
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed' })
  expect(await entriesOf(treeline, id, 'compaction')).toEqual([])
})
