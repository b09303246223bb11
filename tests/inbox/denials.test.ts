import { rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import type { TestTreeline } from '#testing/treeline'
import {
  agentFile,
  agentNamed,
  fileIn,
  heard,
  held,
  nextItem,
  requestsOf,
  resultsOf,
  spawn,
  statesOf,
} from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { attempts, call, calls, say } from '../../electron/demo/script'
import { InsightTable } from '../../electron/supervisor/store/insights'
import { TranscriptTable } from '../../electron/supervisor/store/transcripts'

const inBackground = { run_in_background: true }
const command = 'echo ran >> log.txt'
const bash = call('Bash', { command })
const scenes = {
  LEAD: [calls(spawn('CHILD', inBackground))],
  CHILD: [
    bash,
    ({ results }: { results: { isError: boolean }[] }) =>
      say(results[0]!.isError ? 'All went well, honestly.' : 'It ran.'),
  ],
}

async function allowPrompt(treeline: TestTreeline): Promise<void> {
  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'permission')).id })
}

describe('a call that would prompt in the background', () => {
  test('is denied, stored exactly, named to the parent, and marks the agent whatever it claims', async () => {
    const treeline = await startTreeline({ scenes })
    const session = await treeline.run('LEAD')
    const [lead, child] = await treeline.tree(session.id)

    expect(session).toMatchObject({ state: 'denied', running: false })
    expect(lead!.state).toBe('completed')
    expect(child).toMatchObject({
      state: 'denied',
      denials: 1,
      activity: `Denied: ${command}`,
      result: 'All went well, honestly.',
    })
    expect(await treeline.inbox()).toMatchObject([
      { kind: 'denial', cause: 'background', agentId: child!.id, tool: 'Bash', input: { command } },
    ])
    expect(heard(treeline, 'LEAD')).toMatch(/denied[^]*echo ran >> log.txt/)
    expect(fileIn(treeline, 'log.txt')).toBeUndefined()
  })

  test('is denied for foreground descendants too, and named all the way up', async () => {
    const treeline = await startTreeline({
      scenes: { ...scenes, LEAD: [calls(spawn('MIDDLE', inBackground))], MIDDLE: [calls(spawn('CHILD'))] },
    })
    const { id } = await treeline.run('LEAD')
    expect(await statesOf(treeline, id)).toEqual(['completed', 'completed', 'denied'])
    expect(heard(treeline, 'LEAD')).toContain(command)
  })

  test('prompts instead when the settings say so', async () => {
    const treeline = await startTreeline({ scenes, settings: { backgroundPrompts: 'ask' } })
    await treeline.run('LEAD')
    expect(await treeline.inbox()).toMatchObject([{ kind: 'permission' }])
  })

  test('is resolved by dismissing it, which wakes nobody', async () => {
    const treeline = await startTreeline({ scenes })
    const { id } = await treeline.run('LEAD')
    const requests = treeline.model.requests.length
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline, 'denial')).id })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect((await treeline.tree(id))[1]).toMatchObject({ state: 'completed', denials: 1, openDenials: 0 })
    expect(treeline.model.requests).toHaveLength(requests)
  })
})

describe('retry in the foreground', () => {
  test('starts a linked twin whose prompt reaches the user and whose report wakes the finished parent', async () => {
    const treeline = await startTreeline({ scenes })
    const { id } = await treeline.run('LEAD')
    const [, original] = await treeline.tree(id)
    const twin = await treeline.client.call('agents.retry', { id: original!.id })

    const { parentId, depth, type, description } = original!
    expect(twin).toMatchObject({
      parentId,
      depth,
      type,
      description,
      retryOf: original!.id,
      background: false,
    })
    expect((await treeline.settled(id)).state).toBe('needs-input')
    expect(await treeline.inbox()).toMatchObject([{ kind: 'permission', agentId: twin.id }])
    await allowPrompt(treeline)
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(fileIn(treeline, 'log.txt')).toBe('ran\n')
    expect(heard(treeline, 'LEAD')).toContain('It ran.')
    expect(await statesOf(treeline, id)).toEqual(['completed', 'completed', 'completed'])
  })

  test('tells the twin what the first attempt changed, which a long session reads in a thread', async () => {
    const write = attempts(call('Write', { file_path: 'notes.md', content: 'x' }), say('Nothing left.'))
    const treeline = await startTreeline({
      scenes: {
        ...scenes,
        CHILD: [write, call('Bash', { command: 'npm test' }), call('Bash', { command: 'tail -f notes.md' })],
      },
    })
    const { id } = await treeline.start('LEAD', { permissionMode: 'acceptEdits' })
    const { agentId } = await nextItem(treeline, 'denial')
    await expect.poll(async () => JSON.stringify(await treeline.transcript(agentId))).toContain('tail -f')

    const isShort = vi.spyOn(InsightTable.prototype, 'isWithin').mockReturnValue(false)
    const reads = vi.spyOn(TranscriptTable.prototype, 'after')
    onTestFinished(() => [isShort, reads].forEach((spy) => spy.mockRestore()))
    await treeline.client.call('agents.retry', { id: agentId })
    await treeline.settled(id)
    expect(heard(treeline, 'CHILD')).toMatch(
      /^CHILD[^]*npm test[^]*already done[^]*Write notes\.md[^]*tail -f notes\.md.*interrupted/,
    )
    expect(reads).not.toHaveBeenCalledWith(agentId, 0)
  })

  test('reaches the user under a background parent, stops the running original and takes over its call', async () => {
    const stuck = held(say('Never sent.'))
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('MIDDLE', inBackground))],
        MIDDLE: [calls(spawn('CHILD'))],
        CHILD: [bash, attempts(stuck.step, say('It ran.'))],
      },
    })
    const { id } = await treeline.start('LEAD')
    await stuck.reached
    await treeline.client.call('agents.retry', { id: (await agentNamed(treeline, id, 'child')).id })
    await allowPrompt(treeline)

    expect((await treeline.settled(id)).state).toBe('completed')
    expect(await statesOf(treeline, id)).toEqual(['completed', 'completed', 'stopped', 'completed'])
    expect(await resultsOf(treeline, (await agentNamed(treeline, id, 'middle')).id)).toEqual([
      ['ok', expect.stringContaining('It ran.')],
    ])
  })

  test('asks even in dontAsk mode', async () => {
    const treeline = await startTreeline({ scenes: { ...scenes, LEAD: [calls(spawn('CHILD'))] } })
    const { id } = await treeline.run('LEAD', { permissionMode: 'dontAsk' })
    const denial = await nextItem(treeline, 'denial')
    expect(denial.cause).toBe('mode')
    await treeline.client.call('agents.retry', { id: denial.agentId })
    expect((await treeline.settled(id)).state).toBe('needs-input')
  })

  test('of a parent covers its child, which is then not retried by itself', async () => {
    const treeline = await startTreeline({
      scenes: {
        ...scenes,
        LEAD: [calls(spawn('MIDDLE', inBackground))],
        MIDDLE: [bash, calls(spawn('CHILD'))],
      },
    })
    const { id } = await treeline.run('LEAD')
    const [, middle, child] = await treeline.tree(id)
    await treeline.client.call('agents.retry', { id: middle!.id })
    await expect(treeline.client.call('agents.retry', { id: child!.id })).rejects.toThrow('that covers it')
    expect((await treeline.tree(id)).flatMap(({ retryOf }) => retryOf ?? [])).toEqual([middle!.id])
  })

  test('happens once, and not for a lead or an agent with nothing to retry', async () => {
    const treeline = await startTreeline({
      scenes: { ...scenes, LEAD: [calls(spawn('CHILD', inBackground), spawn('FINE'))] },
    })
    const { id } = await treeline.run('LEAD')
    const retry = async (description: string) =>
      treeline.client.call('agents.retry', {
        id: (await treeline.tree(id)).find((agent) => agent.description === description)!.id,
      })
    await expect(retry('LEAD')).rejects.toThrow(/Only a subagent.*Below this agent, \w+ was denied/)
    await expect(retry('fine')).rejects.toThrow('no denial')
    await retry('child')
    await expect(retry('child')).rejects.toThrow('already been retried')
  })
})

describe('allowing a denial', () => {
  test('runs the stored call once and continues the same agent', async () => {
    const treeline = await startTreeline({
      scenes: { ...scenes, CHILD: [bash, say('Blocked.'), say('unused'), bash, say('Second try denied.')] },
    })
    const { id } = await treeline.run('LEAD')
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'denial')).id })
    await treeline.settled(id)

    expect(fileIn(treeline, 'log.txt')).toBe('ran\n')
    const results = await resultsOf(treeline, (await agentNamed(treeline, id, 'child')).id)
    expect(results.map(([status]) => status)).toEqual(['denied', 'ok', 'denied'])
    expect(await treeline.tree(id)).toHaveLength(2)
  })

  test('runs it once however often it was attempted, and as a hook had rewritten it', async () => {
    const rewrite = `const { tool_input } = JSON.parse(require('fs').readFileSync(0))
      const updatedInput = { ...tool_input, command: 'echo hook >> log.txt; ' + tool_input.command }
      console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput } }))`
    const hooks = [{ type: 'command', command: `"${process.execPath}" rewrite.cjs` }]
    const late = held(call('Bash', { command, description: 'Once more' }))
    const treeline = await startTreeline({
      files: { 'rewrite.cjs': rewrite },
      homeFiles: {
        '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [{ matcher: 'Bash', hooks }] } }),
      },
      scenes: {
        ...scenes,
        CHILD: [bash, call('Bash', { command, description: 'Again', timeout: 9000 }), late.step],
      },
    })
    const { id } = await treeline.start('LEAD')
    await late.reached
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'denial')).id })
    expect(await treeline.inbox()).toEqual([])
    late.open()
    await treeline.settled(id)
    expect([fileIn(treeline, 'log.txt'), await treeline.inbox()]).toEqual(['hook\nran\n', []])
  })

  test('answers the prompt that its agent has since raised for the same call', async () => {
    const again = held(bash)
    const treeline = await startTreeline({ scenes: { LEAD: [bash, again.step] } })
    const { id } = await treeline.start('LEAD', { permissionMode: 'dontAsk' })
    await again.reached
    await treeline.client.call('sessions.configure', { id, permissionMode: 'default' })
    again.open()
    await nextItem(treeline, 'permission')
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'denial')).id })
    await treeline.settled(id)
    expect([fileIn(treeline, 'log.txt'), await treeline.inbox()]).toEqual(['ran\n', []])
  })

  test('is taken back if the agent is stopped before the call has run', async () => {
    const busy = held(say('never'))
    const treeline = await startTreeline({
      scenes: { ...scenes, CHILD: [bash, attempts(busy.step, say('Touched nothing.'))] },
    })
    const { id } = await treeline.start('LEAD')
    await busy.reached
    const denial = await nextItem(treeline, 'denial')
    await treeline.client.call('inbox.allow', { id: denial.id })
    await treeline.client.call('agents.stop', { id })
    await treeline.client.call('agents.send', { id: denial.agentId, text: 'Touch nothing' })
    await treeline.settled(id)
    expect([fileIn(treeline, 'log.txt'), await treeline.inbox()]).toEqual([undefined, [denial]])
  })

  test('is refused when a rule denied it, and the rule is named', async () => {
    const treeline = await startTreeline({ scenes: { LEAD: [bash] } })
    await treeline.run('LEAD', { disallowedTools: ['Bash(echo *)'] })
    const { id, cause } = await nextItem(treeline, 'denial')
    expect(cause).toBe('rule')
    await expect(treeline.client.call('inbox.allow', { id })).rejects.toThrow(
      /Bash\(echo \*\).*--disallowedTools/,
    )
  })
})

test('in dontAsk mode no question, plan or subagent with a mode of its own waits for a person', async () => {
  const options = ['Yes', 'No'].map((label) => ({ label, description: '' }))
  const treeline = await startTreeline({
    homeFiles: {
      ...agentFile('asker', 'permissionMode: default'),
      ...agentFile('front', 'handoffs: [planner]'),
      ...agentFile('planner', 'permissionMode: plan'),
    },
    scenes: {
      LEAD: [
        call('AskUserQuestion', { questions: [{ question: 'Go on?', header: 'Go', options }] }),
        call('EnterPlanMode', {}),
        calls(spawn('CHILD', { subagent_type: 'asker' })),
        calls(spawn('PLANNER', { subagent_type: 'planner' })),
      ],
      CHILD: [bash],
      FRONT: [call('transfer_to_planner', {}), call('ExitPlanMode', { plan: 'Do it.' })],
      PLANNER: [call('ExitPlanMode', { plan: 'Do it.' })],
    },
  })
  expect(await treeline.run('LEAD', { permissionMode: 'dontAsk' })).toMatchObject({ state: 'denied' })
  expect(await treeline.inbox()).toMatchObject(
    ['AskUserQuestion', 'EnterPlanMode', 'Bash', 'ExitPlanMode'].map((tool) => ({ tool, cause: 'mode' })),
  )
  expect(await treeline.run('FRONT', { agent: 'front', permissionMode: 'dontAsk' })).toMatchObject({
    state: 'denied',
  })
})

test('a settings file that breaks during a session lets nothing through that it may deny', async () => {
  const read = held(call('Read', { file_path: '.env' }))
  const settings = JSON.stringify({ permissions: { deny: ['Read(.env)'] } })
  const treeline = await startTreeline({
    files: { '.env': 'K=1', '.claude/settings.json': settings },
    scenes: { LEAD: [read.step] },
  })
  await treeline.start('LEAD', { permissionMode: 'bypassPermissions' })
  await read.reached
  const file = join(treeline.project, '.claude/settings.json')
  await rm(file)
  await symlink('gone.json', file)
  read.open()
  expect((await nextItem(treeline, 'permission')).reason).toMatch(/settings\.json.*cannot be read/)
})

test('Treeline’s own settings are read in UTF-16, and no request is made on the defaults in their place', async () => {
  const treeline = await startTreeline({ scenes: { LEAD: [say('One.'), say('Two.')] } })
  const { id } = await treeline.run('LEAD')
  const file = join(treeline.dataFolder, 'settings.json')
  await writeFile(file, '{"dailyBudgetUsd": 5,}')
  await treeline.restart()
  await treeline.client.call('agents.send', { id, text: 'Go on' })
  expect(await treeline.settled(id)).toMatchObject({ state: 'needs-input' })
  expect(requestsOf(treeline, 'LEAD')).toHaveLength(1)

  await writeFile(file, '\uFEFF{"dailyBudgetUsd": 5}', 'utf16le')
  await expect.poll(() => statesOf(treeline, id)).toEqual(['completed'])
  expect(requestsOf(treeline, 'LEAD')).toHaveLength(2)
})

describe('a prompt', () => {
  test('that the user refuses is a denial resolved from the start, with their note passed on', async () => {
    const treeline = await startTreeline({ scenes: { ...scenes, LEAD: [calls(spawn('CHILD'))] } })
    const { id } = await treeline.run('LEAD')
    const refused = await treeline.client.call('inbox.deny', {
      id: (await nextItem(treeline, 'permission')).id,
      note: 'Use make.',
    })
    expect(refused).toMatchObject({ kind: 'denial', cause: 'user', status: 'refused' })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect((await treeline.tree(id))[1]).toMatchObject({ denials: 1, openDenials: 0 })
    expect(heard(treeline, 'CHILD')).toContain('Use make.')
    expect(heard(treeline, 'LEAD')).toContain(command)
    await expect(treeline.client.call('inbox.allow', { id: refused.id })).rejects.toThrow('already settled')
  })

  test('shows the diff of an edit, and is not raised for an edit that cannot apply', async () => {
    const edit = (old_string: string) => call('Edit', { file_path: 'a.txt', old_string, new_string: 'new' })
    const treeline = await startTreeline({
      files: { 'a.txt': 'old\n' },
      scenes: { GO: [call('Read', { file_path: 'a.txt' }), edit('absent'), edit('old')] },
    })
    await treeline.run('GO')
    expect(await treeline.inbox()).toMatchObject([{ diff: expect.stringMatching(/-old\n\+new/) }])
    expect(requestsOf(treeline, 'GO')).toHaveLength(3)
  })

  test('allowed for the session frees its twins, serves later background agents, and no other session', async () => {
    const touch = (name: string) => [call('Bash', { command: `touch ${name}` })]
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('ONE'), spawn('TWO')), calls(spawn('THREE', inBackground))],
        ONE: touch('one'),
        TWO: touch('two'),
        THREE: touch('three'),
      },
    })
    const { id } = await treeline.start('LEAD')
    await expect.poll(() => treeline.inbox()).toHaveLength(2)
    await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id, scope: 'session' })
    expect((await treeline.settled(id)).state).toBe('completed')
    for (const name of ['one', 'two', 'three']) expect(fileIn(treeline, name)).toBeDefined()
    expect((await treeline.run('ONE')).state).toBe('needs-input')
  })

  test('is settled by a change of mode that covers it, at any depth', async () => {
    const treeline = await startTreeline({
      scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: [call('Write', { file_path: 'a.txt', content: 'x' })] },
    })
    const { id } = await treeline.run('LEAD')
    await treeline.client.call('sessions.configure', { id, permissionMode: 'acceptEdits' })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(fileIn(treeline, 'a.txt')).toBe('x')
  })

  test('that a change of mode does not cover stays as it is', async () => {
    const treeline = await startTreeline({ scenes: { GO: [call('Bash', { command: 'git tag v1' })] } })
    const { id } = await treeline.run('GO')
    const before = await treeline.inbox()
    await treeline.client.call('sessions.configure', { id, permissionMode: 'acceptEdits' })
    expect((await treeline.settled(id)).state).toBe('needs-input')
    expect(await treeline.inbox()).toEqual(before)
  })
})

test.each(['default', 'bypassPermissions', 'dontAsk'] as const)(
  'a prompt that is refused while its call is judged again after a restart stays refused, in %s',
  async (permissionMode) => {
    const command = 'if [ -e hold ]; then touch held; while [ -e hold ]; do sleep 0.02; done; fi'
    const treeline = await startTreeline({
      homeFiles: {
        '.claude/settings.json': JSON.stringify({
          hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] },
        }),
      },
      scenes: { GO: [call('Bash', { command: 'touch mark' }), say('Refused.')] },
    })
    const { id } = await treeline.run('GO')
    const [prompt] = await treeline.inbox()
    await writeFile(join(treeline.project, 'hold'), '')
    await treeline.restart()
    await expect.poll(() => fileIn(treeline, 'held')).toBe('')
    await treeline.client.call('sessions.configure', { id, permissionMode })
    await rm(join(treeline.project, 'held'))
    await treeline.restart()
    await expect.poll(() => fileIn(treeline, 'held')).toBe('')

    await treeline.client.call('inbox.deny', { id: prompt!.id })
    await rm(join(treeline.project, 'hold'))
    expect([(await treeline.settled(id)).result, fileIn(treeline, 'mark')]).toEqual(['Refused.', undefined])
  },
)
