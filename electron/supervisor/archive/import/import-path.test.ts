import { appendFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import type { ImportProblem } from '#shared/archive'
import type { EntryBody } from '#shared/transcript'
import { jsonl, reply, toolError, toolResult, toolUse, user } from '#testing/claude-files'
import { writeFiles } from '../../../demo/sandbox'
import type { Batch } from '../../store/imports'
import { importPath } from './import-path'

const ID = '11111111-1111-4111-8111-111111111111'
const OTHER = '22222222-2222-4222-8222-222222222222'
const own = { sessionId: ID }
const side = { sessionId: ID, isSidechain: true }
const spawn = (id: string, prompt: string, more = {}) =>
  reply(toolUse(id, 'Agent', { prompt, description: `Do ${prompt}`, subagent_type: 'Explore', ...more }))

async function imported(files: Record<string, string>, path = '') {
  const root = mkdtempSync(join(tmpdir(), 'treeline-import-'))
  onTestFinished(() => rmSync(root, { recursive: true }))
  await writeFiles(root, files)
  const batches: Batch[] = []
  const problems: ImportProblem[] = []
  const cursorOf = (id: string) => batches.findLast(({ sessionId }) => sessionId === id)?.cursor
  const again = (failAfter = Infinity) =>
    importPath(
      { kind: 'import', path: join(root, path) },
      {
        cursors: async (ids) => ids.map(cursorOf),
        deletedSize: async () => undefined,
        exportedLines: async () => ({}),
        write: async (group) =>
          group.map((batch) => {
            if (batches.length >= failAfter) throw new Error('crashed')
            return (cursorOf(batch.sessionId)?.token ?? null) === batch.after && batches.push(batch) > 0
          }),
        progress: async (progress) => void problems.push(...progress.problems),
      },
    )
  function session(id = ID) {
    const all = batches.filter(({ sourceId }) => sourceId === id)
    const agents = [
      ...new Map(all.flatMap((batch) => batch.agents).map((agent) => [agent.id, agent])).values(),
    ]
    const entriesOf = (agentId: string): EntryBody[] =>
      all.flatMap(({ entries }) =>
        entries.filter((entry) => entry.agentId === agentId).map(({ body }) => JSON.parse(body)),
      )
    return {
      title: all.at(-1)!.cursor.title,
      provenance: all.at(-1)!.provenance,
      agents: agents.map((agent) => ({
        ...agent,
        parent: agents.find(({ id }) => id === agent.parentId)?.description,
        entries: entriesOf(agent.id),
      })),
      denials: all.flatMap(({ denials }) => denials),
      output: [
        ...new Map(all.flatMap(({ requests }) => requests).map(({ key, parts }) => [key, parts])).values(),
      ]
        .flat()
        .reduce((sum, { outputTokens }) => sum + outputTokens, 0),
    }
  }
  await again()
  return { root, batches, problems, again, session }
}

const leadOf = async (lines: Record<string, unknown>[]) =>
  (await imported({ [`${ID}.jsonl`]: jsonl(lines, own) })).session()

test('a file that was saved under another extension is imported without a problem', async () => {
  const { session, problems } = await imported({ 'talk.txt': jsonl([user('Hello')], own) }, 'talk.txt')
  expect([session().title, problems]).toEqual(['Hello', []])
})

describe('subagents', () => {
  test('that run side by side in the session file are told apart by their chains', async () => {
    const { agents } = await leadOf([
      user('Go'),
      spawn('a', 'A'),
      spawn('b', 'B'),
      user('B', { ...side, uuid: 'b1', parentUuid: null }),
      user('A', { ...side, uuid: 'a1', parentUuid: null }),
      { type: 'newfangled', ...side, uuid: 'b2', parentUuid: 'b1' },
      reply('From A', {}, { ...side, parentUuid: 'a1' }),
      reply('From B', {}, { ...side, parentUuid: 'b2' }),
    ])
    expect(agents.slice(1)).toMatchObject([
      { callId: 'b', description: 'Do B', type: 'Explore', result: 'From B', depth: 1 },
      { callId: 'a', description: 'Do A', result: 'From A' },
    ])
  })

  test('in flat files are linked by the result, and warm-ups only count', async () => {
    const { session } = await imported({
      [`${ID}.jsonl`]: jsonl(
        [user('Go'), spawn('a', 'A'), toolResult('a', 'ok', { toolUseResult: { agentId: 'x' } })],
        own,
      ),
      'agent-x.jsonl': jsonl([reply('It lacks its prompt')], side),
      'agent-y.jsonl': jsonl([user('Warmup'), reply('Ready', { output: 1 })], side),
      'agent-z.jsonl': jsonl([reply('Ready', { output: 2 })], side),
    })
    expect(session()).toMatchObject({
      output: 23,
      agents: [{ kind: 'lead' }, { callId: 'a', task: 'A', phase: 'completed' }],
    })
  })

  test('nest without meta files, whichever file is read first, even from one file’s path', async () => {
    const { session, batches } = await imported(
      {
        [`${ID}.jsonl`]: jsonl(
          [user('Go'), spawn('a', 'A'), { type: 'progress', parentToolUseID: 'a', data: { agentId: 'z' } }],
          own,
        ),
        [`${ID}/subagents/agent-b.jsonl`]: jsonl([user('Reworded'), reply('Deep')], side),
        [`${ID}/subagents/agent-z.jsonl`]: jsonl(
          [user('Reworded too'), spawn('b', 'B'), toolResult('b', 'Deep\nagentId: b')],
          side,
        ),
        [`${OTHER}.jsonl`]: jsonl([user('Another session')]),
      },
      `${ID}.jsonl`,
    )
    expect(session().agents.map(({ description, parent, depth }) => [description, parent, depth])).toEqual([
      ['Go', undefined, 0],
      ['Do A', 'Go', 1],
      ['Do B', 'Do A', 2],
    ])
    expect(batches).toHaveLength(1)
  })

  test('in the background end as their notification says', async () => {
    const prompt =
      '<task-notification><task-id>x</task-id><status>failed</status><result>No luck</result></task-notification>'
    const { session } = await imported({
      [`${ID}.jsonl`]: jsonl(
        [
          ...[
            user('Go'),
            spawn('a', 'A'),
            toolResult('a', 'ok', { toolUseResult: { agentId: 'x', status: 'async_launched' } }),
          ],
          { type: 'attachment', attachment: { type: 'queued_command', prompt } },
        ],
        own,
      ),
      [`${ID}/subagents/agent-x.jsonl`]: jsonl([user('A')], side),
    })
    const [lead, child] = session().agents
    expect(child).toMatchObject({ background: true, phase: 'failed' })
    expect(lead!.entries.at(-1)).toMatchObject({ origin: 'report', from: child!.id, display: 'No luck' })
  })

  test('that are forks do not repeat the call that started them', async () => {
    const call = spawn('a', 'A', { subagent_type: 'fork' })
    const { session } = await imported({
      [`${ID}.jsonl`]: jsonl([user('Go'), call], own),
      [`${ID}/subagents/agent-x.jsonl`]: jsonl(
        [{ type: 'fork-context-ref' }, call, toolResult('a', 'You are it'), reply('Done')],
        side,
      ),
      [`${ID}/subagents/agent-x.meta.json`]: JSON.stringify({ isFork: true, toolUseId: 'a' }),
    })
    expect(session()).toMatchObject({
      output: 20,
      agents: [{}, { kind: 'fork', depth: 1, entries: [{ kind: 'reply' }] }],
    })
  })

  test('outlive their session file, and cannot be each other’s parents', async () => {
    const { session } = await imported({
      [`${ID}/subagents/agent-x.jsonl`]: jsonl([user('X')], side),
      [`${ID}/subagents/agent-x.meta.json`]: JSON.stringify({ parentAgentId: 'y' }),
      [`${ID}/subagents/agent-y.jsonl`]: jsonl([user('Y')], side),
      [`${ID}/subagents/agent-y.meta.json`]: JSON.stringify({ parentAgentId: 'x' }),
    })
    expect(session()).toMatchObject({ title: 'X', agents: [{ depth: 0 }, { depth: 1 }, { depth: 2 }] })
  })

  test('include a teammate with a session file of its own', async () => {
    const task = '<teammate-message teammate_id="team-lead">Write the tests</teammate-message>'
    const { session, batches } = await imported({
      [`${ID}.jsonl`]: jsonl([user('Go'), spawn('a', 'Tests', { name: 'ana', team_name: 'qa' })], own),
      [`${OTHER}.jsonl`]: jsonl([user(task), reply('Written')], {
        sessionId: OTHER,
        teamName: 'qa',
        agentName: 'ana',
      }),
    })
    expect(session().agents[1]).toMatchObject({
      ...{ kind: 'teammate', name: 'ana', callId: 'a', result: 'Written' },
      entries: [{ origin: 'task', display: 'Write the tests' }, {}],
    })
    expect(batches).toHaveLength(1)
  })
})

test.each([
  ["The user doesn't want to proceed with this tool use. It was rejected.", {}, 'user'],
  ["Claude requested permissions to use Bash, but you haven't granted it yet.", {}, 'mode'],
  ['This Bash command contains multiple operations. The following part requires approval: ls', {}, 'mode'],
  ['It has several parts.\nThe following parts require approval: ls, rm', {}, 'mode'],
  ["Output redirection to '/etc/a\nb' was blocked. For security, it may not.", {}, 'mode'],
  ['Exit code 1\nls was blocked. For security, it may not.', {}, undefined],
  ["ls in '/etc' was blocked. For security, it may not.", {}, 'mode'],
  ['Permission to use Bash with command ls has been denied.', {}, 'rule'],
  ['No.', { permissionDecision: { decision: 'reject', reasonType: 'asyncAgent' } }, 'background'],
  [
    'No.',
    { permissionDecision: { decision: 'reject', source: 'config' }, toolDenialKind: 'user-rejected' },
    'mode',
  ],
  ['No.', { toolUseResult: 'User rejected tool use' }, 'user'],
  ['Exit code 1\nexpected "This command requires approval"', {}, undefined],
  ['cat: secret: Permission denied', {}, undefined],
])('the failure %j with %j is a denial by: %s', async (text, more, cause) => {
  const { denials, agents } = await leadOf([
    reply(toolUse('a', 'Bash', { command: 'ls' })),
    toolError('a', text, more),
  ])
  expect(denials).toMatchObject(cause ? [{ cause, tool: 'Bash', input: { command: 'ls' } }] : [])
  expect(agents[0]!.entries.at(-1)).toMatchObject({ status: cause ? 'denied' : 'error' })
})

test("a denial in Treeline's export keeps its cause, and stays closed if a rewind cancelled it", async () => {
  const denial = { cause: 'sandbox', reason: 'The sandbox blocked it.', status: 'cancelled' }
  const result = { type: 'tool_result', tool_use_id: 'a', content: 'Permission denied.', is_error: true }
  const lines = [
    reply(toolUse('a', 'Bash', { command: 'make' })),
    user([result], { permissionDecision: { decision: 'reject' }, treeline: { denial } }),
  ]
  expect((await imported({ [`p/${ID}.jsonl`]: jsonl(lines, own) })).session().denials).toMatchObject([denial])
})

test('a denial is known by its wording however long the command that it quotes', async () => {
  const text = `Permission to use Bash with command ${'echo x\n'.repeat(10_000)} has been denied.`
  const { denials } = await leadOf([reply(toolUse('a', 'Bash', {})), toolError('a', text)])
  expect(denials).toMatchObject([{ cause: 'rule' }])
})

test('a title is the last generated one, a summary from any file, or the first thing a person typed', async () => {
  const prompts = [
    user('Caveat', { isMeta: true }),
    user('<command-name>/clear</command-name>'),
    user('<ide_opened_file>a.ts</ide_opened_file>Fix the cart', { uuid: 'leaf' }),
  ]
  expect((await leadOf(prompts)).title).toBe('Fix the cart')
  const titles = ['Early', 'Late'].map((aiTitle) => ({ type: 'ai-title', aiTitle }))
  expect((await leadOf([...prompts, ...titles])).title).toBe('Late')
  const { session } = await imported({
    [`${ID}.jsonl`]: jsonl(prompts, own),
    [`${OTHER}.jsonl`]: jsonl([{ type: 'summary', summary: 'Cart fix', leafUuid: 'leaf' }, user('Next')]),
  })
  expect([session().title, session(OTHER).title]).toEqual(['Cart fix', 'Next'])
})

test('a summary is found however far down another file it stands', async () => {
  const summary = { type: 'summary', summary: 'Cart fix', leafUuid: 'leaf' }
  const { session } = await imported({
    [`${ID}.jsonl`]: jsonl([user('Fix the cart', { uuid: 'leaf' })], own),
    [`${OTHER}.jsonl`]: jsonl([user('Next'), reply('x'.repeat(600_000)), summary, reply('Done')]),
  })
  expect([session().title, session(OTHER).title]).toEqual(['Cart fix', 'Next'])
})

test('images, compaction, interrupts and a fork’s inheritance are kept', async () => {
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }
  const { agents, provenance, output } = await leadOf([
    user([image]),
    reply('Inherited', { output: 7 }, { requestSessionId: OTHER }),
    { type: 'system', subtype: 'compact_boundary', compactMetadata: { trigger: 'manual', preTokens: 900 } },
    user('So far', { isCompactSummary: true }),
    reply('Own'),
    user('[Request interrupted by user]'),
  ])
  expect(agents[0]).toMatchObject({
    phase: 'stopped',
    entries: [
      { content: [image] },
      {},
      { kind: 'compaction', trigger: 'manual', tokensBefore: 900, summary: 'So far' },
      {},
      { kind: 'notice' },
    ],
  })
  expect({ output, ...provenance }).toMatchObject({
    output: 17,
    forkedFrom: OTHER,
  })
})

test('a broken line is reported by file and line, and the rest is kept however the file was saved', async () => {
  const lines = [
    jsonl([user('권한')], own),
    '\n',
    '{"type":\n',
    '[]\n',
    jsonl([user(7), reply('Kept')], own),
    '{"cut',
  ]
  const { session, problems, root } = await imported({
    [`${ID}.jsonl`]: `\ufeff${lines.join('').replaceAll('\n', '\r\n')}`,
  })
  expect(session()).toMatchObject({ title: '권한', agents: [{ result: 'Kept' }] })
  expect(problems.map(({ path, line }) => `${path}:${line}`)).toEqual(
    [3, 4, 5, 7].map((line) => `${join(root, ID)}.jsonl:${line}`),
  )
})

test('a count that is written as text still counts', async () => {
  const text = jsonl([reply('Done')], own).replace('"output_tokens":10', '"output_tokens":"10"')
  expect((await imported({ [`${ID}.jsonl`]: text })).session().output).toBe(10)
})

test('a file that grows, even in the middle of a line or a message, adds only what is new', async () => {
  const text = jsonl(
    [user('Go'), reply('One', { id: 'm', output: 2 }), reply('Two', { id: 'm', output: 50 })],
    own,
  )
  const { session, again, batches, root } = await imported({ [`${ID}.jsonl`]: text.slice(0, -30) })
  await again()
  expect([batches.length, session().output]).toEqual([1, 2])
  for (const rest of [text.slice(-30, -1), '\n']) {
    appendFileSync(join(root, `${ID}.jsonl`), rest)
    await again()
    expect(session()).toMatchObject({ output: 50, agents: [{ entries: [{}, {}, {}] }] })
  }
})

test('an import that crashed is completed by the next, and two at once add nothing twice', async () => {
  const lines = Array.from({ length: 2000 }, (_, index) => reply(`Line ${index}`))
  const { session, again, batches } = await imported({ [`${ID}.jsonl`]: jsonl(lines, own) })
  const whole = session()
  batches.length = 0
  await expect(again(1)).rejects.toThrow('crashed')
  expect(session().output).toBeLessThan(whole.output)
  await Promise.all([again(), again()])
  expect(session()).toEqual(whole)
})
