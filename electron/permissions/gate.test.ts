import { describe, expect, test, vi } from 'vitest'
import { verbatim } from '#shared/language/coded'
import { PERMISSION_MODES } from '#shared/permissions'
import type { Call } from '#shared/tool-calls'
import { bash, gateFolders, read, write } from '#testing/gate'
import { ruleMatches } from './gate'
import { isAgentHidden, isToolHidden } from './rules'

const { policy, decide, verdict } = await gateFolders([])

const call = (name: string, input: Call['input'] = {}): Call => ({ name, input })
const fetching = (url: string): Call => call('WebFetch', { url })

describe('modes', () => {
  const calls = [
    read('a'),
    read('../home/notes.txt'),
    write('a'),
    bash('make'),
    call('WebSearch'),
    call('mcp__a__b'),
  ]

  test.each([
    ['default', 'allow ask ask ask ask ask'],
    ['acceptEdits', 'allow ask allow ask ask ask'],
    ['plan', 'allow ask deny deny ask deny'],
    ['auto', 'allow ask ask ask ask ask'],
    ['dontAsk', 'allow deny deny deny deny deny'],
    ['bypassPermissions', 'allow allow allow allow allow allow'],
  ] as const)('%s', async (mode, expected) => {
    expect(await Promise.all(calls.map((each) => verdict(each, { mode })))).toEqual(expected.split(' '))
  })

  test.each(PERMISSION_MODES)('%s obeys deny and ask rules before allow rules', async (mode) => {
    const allow = ['Read(a)']
    expect(await decide(read('a'), { mode, allow, ask: ['Read'], deny: ['Read(a)'] })).toEqual({
      decision: 'deny',
      cause: 'rule',
      reason: 'The rule Read(a) from settings.json denies reading a.',
    })
    expect(await verdict(read('a'), { mode, allow, ask: ['Read'] })).toBe(mode === 'dontAsk' ? 'deny' : 'ask')
  })

  test('plan uses an MCP tool only if its server declares it read-only', async () => {
    const setup = { mode: 'plan' as const, allow: ['mcp__a'] }
    expect(await verdict(call('mcp__a__b'), setup)).toBe('deny')
    expect(await verdict(call('mcp__a__b'), setup, { readOnly: true })).toBe('allow')
    expect(await verdict(bash('make'), setup, { readOnly: true })).toBe('deny')
  })

  test('a prompt that cannot be shown is a denial with its cause', async () => {
    expect(await decide(bash('make'), { canPrompt: false })).toEqual({
      decision: 'deny',
      cause: 'background',
      grants: ['Bash(make)'],
      reason: 'No rule allows “make”. A background agent cannot ask.',
    })
    expect(await decide(bash('make'), { canPrompt: false, mode: 'dontAsk' })).toMatchObject({ cause: 'mode' })
  })
})

describe('the classifier', () => {
  const auto = { mode: 'auto' as const }

  test.each([
    [
      { allow: true, why: verbatim('Fine.') },
      { decision: 'allow', reason: 'Fine.' },
    ],
    [
      { allow: false, why: verbatim('Risky.') },
      { decision: 'deny', cause: 'classifier', reason: 'Risky.' },
    ],
    [undefined, { decision: 'ask' }],
  ])('answering %j gives %j', async (answer, expected) => {
    for (const each of [bash('make'), write('.git/config')]) {
      expect(await decide(each, auto, { classify: () => Promise.resolve(answer) })).toMatchObject(expected)
    }
  })

  test('hears only of what would prompt in auto mode, and nobody insists on', async () => {
    const classify = vi.fn()
    await decide(bash('make'), {}, { classify })
    await decide(bash('ls'), auto, { classify })
    await decide(bash('make'), { ...auto, ask: ['Bash(make)'] }, { classify })
    await decide(bash('make'), auto, { classify, hook: { verdict: 'ask', why: verbatim('') } })
    await decide(bash('rm -rf ~'), auto, { classify })
    expect(classify).not.toHaveBeenCalled()
  })
})

describe('hooks', () => {
  test.each([
    [{}, 'allow'],
    [{ mode: 'dontAsk' as const }, 'allow'],
    [{ deny: ['Bash(make *)'] }, 'deny'],
    [{ ask: ['Bash(make *)'] }, 'ask'],
    [{ mode: 'plan' as const }, 'deny'],
  ])("a hook's allow under %j gives %s", async (setup, expected) => {
    expect(await verdict(bash('make'), setup, { hook: { verdict: 'allow', why: verbatim('Fine.') } })).toBe(
      expected,
    )
  })

  test("a hook's ask forces a prompt that no rule can settle", async () => {
    const hook = { verdict: 'ask' as const, why: verbatim('Look first.') }
    expect(await decide(bash('ls'), { mode: 'bypassPermissions' }, { hook })).toEqual({
      decision: 'ask',
      reason: 'Look first.',
      grants: [],
    })
  })

  test('may answer a prompt before the background denies it', async () => {
    const background = { canPrompt: false }
    const onAsk = vi.fn().mockResolvedValueOnce({ decision: 'allow', why: verbatim('Fine.') })
    expect(await verdict(bash('make all'), background, { onAsk })).toBe('allow')
    expect(onAsk).toHaveBeenCalledWith(expect.objectContaining({ grants: ['Bash(make all)'] }))
    expect(await decide(bash('make all'), background, { onAsk })).toMatchObject({ cause: 'background' })
  })

  test.each([
    ['Bash(git push *)', bash('make && git push'), true],
    ['Bash(git push *)', bash('$TOOL push'), true],
    ['Bash(git push *)', bash('git status'), false],
    ['Edit(*.ts)', write('src/a.ts'), true],
    ['Write(*.ts)', write('src/a.ts'), true],
    ['Write(*.ts)', write('src/a.md'), false],
    ['Edit(*.ts)', bash('echo > a.ts'), false],
    ['mcp__a', call('mcp__a__b'), true],
    ['Bash(', bash('ls'), false],
  ])('the condition %s on %j is %s', async (text, each, expected) => {
    expect(await ruleMatches(text, each, policy())).toBe(expected)
  })
})

describe('rules for other tools', () => {
  test.each([
    ['WebFetch(domain:example.org)', fetching('https://EXAMPLE.org.:8443/a'), true],
    ['WebFetch(domain:example.org)', fetching('https://www.example.org'), false],
    ['WebFetch(domain:example.org)', fetching('https://example.org@other.test'), false],
    ['WebFetch(domain:*.example.org)', fetching('https://a.b.example.org'), true],
    ['WebFetch(domain:*.example.org)', fetching('https://example.org'), false],
    ['WebFetch(domain:example.*)', fetching('https://example.other.test'), false],
    ['WebFetch(domain:Bücher.test)', fetching('https://xn--bcher-kva.test'), true],
    ['WebFetch(domain:*)', fetching('http://localhost'), true],
    ['WebFetch(example.org)', fetching('https://example.org'), false],
    ['mcp__db', call('mcp__db__query'), true],
    ['mcp__db', call('mcp__db2__query'), false],
    ['mcp__db__*', call('mcp__db__query'), true],
    ['mcp__db__query', call('mcp__db__query__all'), false],
    ['mcp__db__query(sql:x)', call('mcp__db__query', { sql: 'x' }), false],
    ['Edit', write('a'), true],
  ])('%s and %j: %s', async (rule, each, matches) => {
    expect(await verdict(each, { allow: [rule] })).toBe(matches ? 'allow' : 'ask')
    expect(await verdict(each, { deny: [rule] })).toBe(matches ? 'deny' : 'ask')
  })

  test.each([
    ['mcp__*', call('mcp__db__query')],
    ['*', call('WebSearch')],
    ['Bash(run_in_background:true)', call('Bash', { command: 'make', run_in_background: true })],
  ])('%s can deny but not allow', async (rule, each) => {
    expect(await verdict(each, { allow: [rule] })).toBe('ask')
    expect(await verdict(each, { deny: [rule] })).toBe('deny')
  })

  test.each([
    ['Agent(explore)', call('Agent', { subagent_type: 'Explore' }), 'deny'],
    ['Task(general-purpose)', call('Agent'), 'deny'],
    ['Agent(a, kit:b)', call('Task', { subagent_type: 'kit:b' }), 'deny'],
    ['Agent(Explore)', call('Agent', { subagent_type: 'Plan' }), 'allow'],
    ['Agent(model:opus)', call('Agent', { model: 'opus' }), 'deny'],
    ['Agent(model:*)', call('Agent'), 'allow'],
    ['Skill(deploy)', call('Skill', { skill: '/deploy', args: 'prod' }), 'deny'],
    ['Skill(deploy *)', call('Skill', { skill: 'deploy' }), 'deny'],
    ['Skill(deploy prod*)', call('Skill', { skill: 'deploy', args: 'test' }), 'allow'],
    ['Skill(deploy *)', call('Skill', { skill: 'deploy-docs' }), 'allow'],
    ['Bash', call('ScheduleWakeup'), 'allow'],
  ])('denying %s makes %j: %s', async (rule, each, expected) => {
    expect(await verdict(each, { deny: [rule], mode: 'dontAsk' })).toBe(expected)
  })

  test('a prompt proposes the host or the tool', async () => {
    expect(await decide(fetching('https://a.test/b'))).toMatchObject({ grants: ['WebFetch(domain:a.test)'] })
    expect(await decide(call('mcp__db__query'))).toMatchObject({ grants: ['mcp__db__query'] })
  })

  test('a deny by name alone hides a tool, and Agent(name) an agent', () => {
    const { rules } = policy({ deny: ['Web*', 'mcp__db', 'Bash(rm *)', 'Task(Plan)'], ask: ['Read'] })
    const tools = ['WebFetch', 'mcp__db__query', 'Bash', 'Agent', 'Read']
    expect(tools.filter((name) => isToolHidden(name, rules))).toEqual(['WebFetch', 'mcp__db__query'])
    expect(['plan', 'Explore'].filter((name) => isAgentHidden(name, rules))).toEqual(['plan'])
  })
})

test.each([
  [call('Bash'), 'needs command'],
  [call('Bash', { command: ['ls'] }), 'needs command'],
  [read('a\0b'), 'needs file_path'],
  [read('a/'.repeat(5000)), 'A path is over'],
  [call('Grep', { path: 3 }), 'needs path'],
  [fetching('file:///etc/hosts'), 'http or https'],
  [{ name: 'Edit', input: null } as unknown as Call, 'needs file_path'],
])('malformed input is refused with its cause (%#)', async (each, cause) => {
  expect(await decide(each, { mode: 'bypassPermissions' })).toMatchObject({
    decision: 'deny',
    reason: expect.stringContaining(cause),
  })
})
