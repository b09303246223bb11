import { describe, expect, test } from 'vitest'
import {
  agentFile,
  entriesOf,
  heard,
  held,
  nextItem,
  resultsOf,
  spawn,
  statesOf,
  unmarked,
} from '#testing/probes'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { call, calls, say, scenes, type Reply, type Script, type Step } from '../../electron/demo/script'

const files = { 'a.txt': 'A long file. '.repeat(100) }
const read = call('Read', { file_path: 'a.txt' })
const fork = (directive: string) => spawn(directive, { subagent_type: 'fork' })
const isFork = (request: object) => JSON.stringify(request).includes('You are a fork')

/** A fork's first message is its parent's, so scenes alone cannot tell the two apart. */
function withForks(
  main: Record<string, Step[]>,
  forks: (step: number) => Reply | Promise<Reply> = () => say('Fork result.'),
): Script {
  const others = scenes(main)
  return (turn) => {
    const { messages } = turn.request
    const start = messages.findIndex(isFork)
    return start === -1
      ? others(turn)
      : forks(messages.slice(start).filter(({ role }) => role === 'assistant').length)
  }
}

test("forks start with exactly their parent's prefix, read it from the cache, and return only a result", async () => {
  const treeline = await startTreeline({
    files,
    script: withForks({
      LEAD: [read, calls(fork('Check the licences now'), fork('Check the licences again'))],
    }),
  })
  const { id } = await treeline.run('LEAD', { model: 'opus', effort: 'high' })
  const [, ...forks] = await treeline.tree(id)
  expect(forks.map(({ name }) => name).sort()).toEqual(['check-the-licences', 'check-the-licences-2'])

  const parent = unmarked(treeline.model.requests[1]!)
  const { tokens } = (await entriesOf(treeline, id, 'reply'))[1]!.request!
  const requests = treeline.model.requests.filter(isFork).map(unmarked)
  expect(requests).toHaveLength(2)
  for (const request of requests)
    expect({ ...request, messages: request.messages.slice(0, parent.messages.length) }).toEqual(parent)
  for (const each of forks) {
    expect(each).toMatchObject({ kind: 'fork', depth: 1, background: true, state: 'completed' })
    expect(each.usage.cacheReadTokens).toBeGreaterThanOrEqual(
      tokens.cacheReadTokens + tokens.cacheWriteTokens,
    )
  }
  expect(JSON.stringify(treeline.model.requests.at(-1))).toContain('Fork result.')
})

test('of forks whose prefix is not cached, only the first pays for it', async () => {
  const first = held(say('Fork result.'))
  const treeline = await startTreeline({
    files,
    script: withForks({ LEAD: [read] }, first.step as () => Promise<Reply>),
  })
  const { id } = await treeline.run('LEAD')
  await treeline.client.call('sessions.configure', { id, model: 'opus' })
  await Promise.all(
    ['one', 'two', 'three'].map((name) => treeline.client.call('agents.send', { id, text: `/fork ${name}` })),
  )
  await first.reached
  await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'working', 'working', 'working'])
  first.open()
  await treeline.settled(id)
  const hits = (await treeline.tree(id)).slice(1).map(({ usage }) => usage.cacheReadTokens > 1000)
  expect(hits.sort()).toEqual([false, true, true])
})

describe('/fork', () => {
  test('starts at once beside a parent that is stuck at a prompt, and its own prompts reach the user', async () => {
    const touch = (name: string) => call('Bash', { command: `touch ${name}` })
    const treeline = await spawnTreeline({
      script: withForks({ LEAD: [touch('lead')] }, (step) => (step === 0 ? touch('fork') : say('Done.'))),
    })
    const { id } = await treeline.run('LEAD')
    expect(await treeline.client.call('agents.send', { id, text: '/fork 로그 확인' })).toMatchObject({
      kind: 'fork',
      name: '로그-확인',
    })
    await expect
      .poll(() => treeline.inbox())
      .toMatchObject([
        { input: { command: 'touch lead' } },
        { kind: 'permission', input: { command: 'touch fork' } },
      ])
    await treeline.restart({ kill: true })
    for (const item of await treeline.inbox()) await treeline.client.call('inbox.allow', { id: item.id })
    expect((await treeline.settled(id)).state).toBe('completed')
  })

  test('needs a directive and a conversation', async () => {
    const treeline = await startTreeline()
    await expect(treeline.start('/fork something')).rejects.toThrow('no conversation')
    const { id } = await treeline.start('LEAD')
    await expect(treeline.client.call('agents.send', { id, text: '/fork ' })).rejects.toThrow(
      '/fork DIRECTIVE',
    )
  })
})

test('a fork cannot fork, lead a team or ask a question, and its subagents count toward depth', async () => {
  const attempts = calls(
    fork('Again'),
    spawn('MATE', { name: 'mate', teammate: true }),
    ['EnterPlanMode', {}],
    spawn('NAMED'),
  )
  const treeline = await startTreeline({
    script: withForks({ LEAD: [calls(fork('Go'))] }, (step) => (step === 0 ? attempts : say('Done.'))),
  })
  const { id } = await treeline.run('LEAD')
  const [, forked, named, ...others] = await treeline.tree(id)
  expect([named, others]).toMatchObject([{ parentId: forked!.id, depth: 2 }, []])
  const errors = (await resultsOf(treeline, forked!.id))
    .filter(([status]) => status === 'error')
    .map(([, text]) => text)
  expect(errors.sort()).toEqual(
    [/cannot fork/, /Only a session's lead/, /fork cannot use EnterPlanMode/].map((text) =>
      expect.stringMatching(text),
    ),
  )
  await expect(treeline.client.call('agents.send', { id: forked!.id, text: '/fork more' })).rejects.toThrow(
    'cannot fork',
  )
})

test('a skill with `context: fork` and no agent runs in a fork, under its own rules', async () => {
  const homeFiles = {
    '.claude/skills/tag/SKILL.md': '---\ncontext: fork\nallowed-tools: Bash(git tag *)\n---\nTag it.',
  }
  const steps = [call('Bash', { command: 'git tag v1' }), call('Bash', { command: 'git stash' })]
  const treeline = await startTreeline({
    homeFiles,
    script: withForks({ LEAD: [call('Skill', { skill: 'tag' })] }, (step) => steps[step]!),
  })
  const { id } = await treeline.run('LEAD')
  expect((await treeline.tree(id))[1]!.kind).toBe('fork')
  expect((await nextItem(treeline, 'permission')).input).toEqual({ command: 'git stash' })
})

test("a fork never takes the lead's name, and with it the lead's messages", async () => {
  const treeline = await startTreeline()
  const { id } = await treeline.run('Hello')
  expect(await treeline.client.call('agents.send', { id, text: '/fork Team lead' })).toMatchObject({
    name: 'team-lead-2',
  })
})

const FORKING_SKILL = '---\ncontext: fork\n---\nLook aside.'

test.each([
  ['Agent(Explore), Skill', false],
  ['agent(Explore), Skill', false],
  ['Agent(fork), Skill', true],
])('a lead whose tools are %s can fork: %s', async (tools, canFork) => {
  const treeline = await startTreeline({
    homeFiles: { ...agentFile('narrow', `tools: ${tools}`), '.claude/skills/aside/SKILL.md': FORKING_SKILL },
    script: withForks(
      { LEAD: [calls(spawn('Look', { subagent_type: 'fork' }), ['Skill', { skill: 'aside' }])] },
      () => say('Forked.'),
    ),
  })
  const { id } = await treeline.run('LEAD', { agent: 'narrow' })
  expect(await treeline.tree(id)).toHaveLength(canFork ? 3 : 1)
  expect(JSON.stringify(treeline.model.requests[0]!.tools).includes('- fork:')).toBe(canFork)
})

test.each(['tools: Read, Skill', 'disallowedTools: Task'])(
  'with `%s`, a skill is no way to start a subagent',
  async (frontmatter) => {
    const treeline = await startTreeline({
      homeFiles: { ...agentFile('leaf', frontmatter), '.claude/skills/aside/SKILL.md': FORKING_SKILL },
      scenes: {
        LEAD: [calls(spawn('CHILD', { subagent_type: 'leaf' }))],
        CHILD: [call('Skill', { skill: 'aside' })],
      },
    })
    const { id } = await treeline.run('LEAD')
    expect(await treeline.tree(id)).toHaveLength(2)
    expect(heard(treeline, 'CHILD')).toContain('you cannot start one')
  },
)
