import { existsSync } from 'node:fs'
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { call, calls, say, type Step } from '../../electron/demo/script'
import { isAlive } from '../../electron/platform/processes/process-table'
import { forever, pidIn } from '../harness/probes'
import { spawnTreeline, startTreeline } from '../harness/vitest'
import { expectAllCounted, nextItem, outline, send, sendFromWindow } from './helpers'

const runtime = 'claude-code'
const agents = ['claude-code' as const]
const delegate = (prompt: string, run_in_background?: boolean) =>
  call('Agent', {
    description: prompt.toLowerCase(),
    prompt,
    subagent_type: 'general-purpose',
    run_in_background,
  })

describe('Claude Code', { timeout: 120_000 }, () => {
  test('takes the options for scripts, and notifies of each thing once', async () => {
    const overloaded: Step = ({ request }) =>
      request.model.includes('opus')
        ? { error: { status: 529 } }
        : call('Bash', { command: 'touch "$STAGE"' })
    const look = call('Bash', { command: 'ls' })
    const treeline = await startTreeline({
      agents,
      scenes: { GO: [overloaded, call('StructuredOutput', { trees: 3 }), ...Array(9).fill(look)] },
    })
    const command = 'grep -o \'"notification_type":"[a-z_]*\' | cut -c22- >> notified'
    const hooks = { Notification: [{ hooks: [{ type: 'command', command }] }] }
    const notified = () => readFile(join(treeline.project, 'notified'), 'utf8').catch(() => '')
    const { id } = await treeline.start('GO', {
      runtime,
      model: 'opus',
      fallbackModels: ['sonnet'],
      maxTurns: 3,
      appendSystemPrompt: 'Count twice.',
      settings: JSON.stringify({ hooks, env: { STAGE: 'given' } }),
      jsonSchema: { type: 'object', properties: { trees: { type: 'integer' } } },
    })
    const prompt = await nextItem(treeline)
    await expect.poll(notified, { timeout: 60_000 }).toBe('permission_prompt\n')
    await treeline.client.call('inbox.allow', { id: prompt.id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', structuredOutput: { trees: 3 } })
    expect(existsSync(join(treeline.project, 'given'))).toBe(true)
    expect(JSON.stringify(treeline.model.requests.at(-1)!.system)).toContain('Count twice.')
    expect(outline(await treeline.transcript(id))[1]).toMatch(/opus.* not available, so .*sonnet/)

    const second = await send(treeline, id, 'Again')
    expect(second).toMatchObject({ state: 'failed', result: expect.stringMatching(/limit|maximum/) })
    await expect.poll(notified).toBe('permission_prompt\nsession_failed\n')
  })

  test('runs commands in its own sandbox, with no prompt', async () => {
    const command = 'node write.js'
    const files = {
      'write.js': "for (const f of ['inside', '../home/outside']) require('fs').writeFileSync(f, '')",
    }
    const treeline = await startTreeline({ agents, files, scenes: { GO: [call('Bash', { command })] } })
    expect(await treeline.run('GO', { runtime, sandbox: true })).toMatchObject({
      running: false,
      sandbox: true,
    })
    expect([join(treeline.project, 'inside'), join(treeline.home, 'outside')].map(existsSync)).toEqual([
      true,
      false,
    ])
  })

  test('nests subagents, brings a grandchild’s prompt to the inbox, and speaks again when they end', async () => {
    const treeline = await startTreeline({
      agents,
      scenes: {
        // Unless told, Claude Code runs it in the background, and the adapter passes its receipt on as a report.
        LEAD: [delegate('MIDDLE'), say('Launched.'), say('Heard back.')],
        MIDDLE: [delegate('LEAF', false), say('Middle done.')],
        LEAF: [
          call('Bash', { command: 'touch one' }),
          call('Bash', { command: 'touch one' }),
          say('Leaf done.'),
        ],
      },
    })
    const { id } = await treeline.start('LEAD', { runtime })
    const states = async () => (await treeline.tree(id)).map(({ state }) => state)

    const prompt = await nextItem(treeline)
    await expect.poll(states).toEqual(['waiting', 'waiting', 'needs-input'])
    const tree = await treeline.tree(id)
    expect(tree).toMatchObject([
      { depth: 0, permissionMode: 'default' },
      { depth: 1, type: 'general-purpose', description: 'middle', background: true },
      { depth: 2, description: 'leaf', background: false },
    ])
    expect(prompt).toMatchObject({ agentId: tree[2]!.id, tool: 'Bash', input: { command: 'touch one' } })
    expect(existsSync(join(treeline.project, 'one'))).toBe(false)

    // The second call is covered by the grant, and so has no prompt.
    await treeline.client.call('inbox.allow', { id: prompt.id, scope: 'session' })
    const session = await treeline.settled(id)
    expect(session).toMatchObject({ state: 'completed', result: 'Heard back.' })
    expect(session.usage.costUsd).toBeGreaterThan(0)
    expect(existsSync(join(treeline.project, 'one'))).toBe(true)
    expect(outline(await treeline.transcript(id))).toEqual([
      ...['user: LEAD', 'call Agent', 'ok: The subagent works in the background.'],
      ...['say: Launched.', 'say: Heard back.'],
    ])
    expect(outline(await treeline.transcript(tree[1]!.id))).toEqual([
      'task: MIDDLE',
      'call Agent',
      'ok: Leaf done.',
      'say: Middle done.',
    ])
    expect(await states()).toEqual(['completed', 'completed', 'completed'])
    const [lead] = (await treeline.client.call('sessions.timeline', { id })).lanes
    const lastRequest = lead!.spans.findLast(({ activity }) => activity === 'model')!
    expect(lastRequest.at).toBe((await treeline.tree(id))[1]!.endedAt)
  })

  test('asks a question, has a plan refused and approved, shows an edit, and is denied by its own rules', async () => {
    const questions = [
      {
        question: 'Which tree?',
        header: 'Tree',
        multiSelect: false,
        options: ['Oak', 'Ash'].map((label) => ({ label, description: label })),
      },
    ]
    const writePlan: Step = ({ request }) =>
      call('Write', {
        file_path: /\/[\w/.-]+\/plans\/[\w-]+\.md/.exec(JSON.stringify(request))![0],
        content: 'Plant it.',
      })
    const file = (name: string) => join(treeline.project, name)
    const treeline = await startTreeline({
      agents,
      files: {
        'notes.txt': 'first\nold\nthird\nold\n',
        '.claude/settings.json': JSON.stringify({
          permissions: { deny: ['Bash(touch no*)', 'Edit(locked.txt)'] },
        }),
      },
      scenes: {
        PLANT: [
          call('AskUserQuestion', { questions }),
          writePlan,
          call('ExitPlanMode', {}),
          call('ExitPlanMode', {}),
          () => call('Read', { file_path: file('notes.txt') }),
          () =>
            call('Edit', {
              file_path: file('notes.txt'),
              old_string: 'old',
              new_string: 'new',
              replace_all: true,
            }),
          () =>
            calls(
              ['Bash', { command: 'touch nothing' }],
              ['Write', { file_path: file('locked.txt'), content: '' }],
            ),
          say('Planted.'),
        ],
      },
    })
    const { client, model } = treeline
    const { id } = await treeline.start('PLANT', { runtime, permissionMode: 'plan', model: 'sonnet' })
    const told = () => JSON.stringify(model.requests.at(-1)!.messages)

    const question = await nextItem(treeline)
    expect(question).toMatchObject({ kind: 'question', input: { questions } })
    expect(model.requests.at(-1)!.model).toContain('sonnet')
    await client.call('inbox.answer', { id: question.id, answers: ['A willow'] })

    const plan = await nextItem(treeline)
    expect(plan).toMatchObject({ kind: 'plan', input: { plan: 'Plant it.' } })
    expect(told()).toContain('A willow')
    await client.call('inbox.deny', { id: plan.id, note: 'Dig deeper.' })
    const second = await nextItem(treeline)
    expect(told()).toContain('Dig deeper.')
    await client.call('inbox.allow', { id: second.id })

    const edit = await nextItem(treeline)
    expect(edit).toMatchObject({
      tool: 'Edit',
      diff: expect.stringContaining(' first\n-old\n+new\n third\n-old\n+new'),
    })
    await client.call('inbox.allow', { id: edit.id })

    expect(await treeline.settled(id)).toMatchObject({
      state: 'denied',
      result: 'Planted.',
      permissionMode: 'default',
    })
    expect(await readFile(file('notes.txt'), 'utf8')).toBe('first\nnew\nthird\nnew\n')
    const denials = (await treeline.inbox()).map(({ kind, tool, cause }) => `${kind} ${tool} ${cause}`)
    expect(denials.sort()).toEqual(['denial Bash rule', 'denial Write rule'])
  })

  test('is denied by dontAsk and by a hook, and is interrupted in a command', async () => {
    const hook = { matcher: 'Read', hooks: [{ type: 'command', command: 'echo Not today >&2; exit 2' }] }
    const settings = { hooks: { PreToolUse: [hook] }, permissions: { allow: ['Bash(sh wait.sh)'] } }
    const treeline = await startTreeline({
      agents,
      files: { 'wait.sh': forever('pid') },
      homeFiles: { '.claude/settings.json': JSON.stringify(settings) },
      scenes: {
        ALDER: [
          call('Bash', { command: 'touch one' }),
          call('Read', { file_path: 'wait.sh' }),
          call('Bash', { command: 'sh wait.sh' }),
          say('Back.'),
          say('Back.'),
        ],
      },
    })
    const { id } = await treeline.start('ALDER', { runtime, permissionMode: 'dontAsk' })
    const pid = await pidIn(treeline, 'pid')
    await expect.poll(async () => (await treeline.tree(id))[0]!.activity).toContain('sh wait.sh')
    expect((await treeline.inbox()).map(({ cause }) => cause).sort()).toEqual(['hook', 'mode'])

    await treeline.client.call('agents.interrupt', { id })
    await expect.poll(() => isAlive(pid)).toBe(false)
    expect((await send(treeline, id, 'Again')).result).toBe('Back.')
    expect(existsSync(join(treeline.project, 'one'))).toBe(false)

    // An interrupted turn has no reply to fork at, so a new session is told the transcript.
    const checkpoint = (await treeline.client.call('checkpoints.list', { id }))[1]!.id
    await treeline.client.call('checkpoints.rewind', { id, checkpoint })
    const asked = treeline.model.requests.length
    await treeline.client.call('agents.send', { id, text: 'Anew' })
    const sent = () => JSON.stringify(treeline.model.requests.slice(asked).map(({ messages }) => messages))
    await expect.poll(sent).toMatch(/<history>.*ALDER.*sh wait\.sh.*Anew/)
    expect(sent()).not.toContain('Again')
    await treeline.client.call('agents.interrupt', { id })
  })

  test('is interrupted at its budget in the middle of a turn, by what a subagent spends', async () => {
    const never = new Promise<never>(() => undefined)
    const treeline = await startTreeline({
      agents,
      scenes: {
        ALDER: [delegate('SPENDER', false)],
        SPENDER: [call('Bash', { command: 'ls' }), call('Bash', { command: 'ls' }), { hold: never }],
      },
    })
    // A request costs $0.003 before its output, so the third reaches this.
    const { id } = await treeline.start('ALDER', { runtime, model: 'claude-sonnet-4-5', maxBudgetUsd: 0.008 })

    expect(await nextItem(treeline)).toMatchObject({ kind: 'budget', input: { limit: 'session' } })
    expect((await treeline.tree(id)).map(({ state }) => state)).toEqual(['needs-input', 'stopped'])
  })

  test('has each request counted once, with its subagents’, across a resume, a fork and a rewind', async () => {
    const treeline = await startTreeline({
      agents,
      scenes: {
        ALDER: [
          ...[delegate('HELPER', false), say('One.')],
          ...[delegate('HELPER', false), say('Two.')],
          say('The fork’s answer.'),
        ],
        HELPER: [say('Helped.')],
      },
    })
    const { id } = await treeline.run('ALDER', { runtime, model: 'claude-sonnet-4-5' })
    await expectAllCounted(treeline)

    await treeline.restart()
    expect((await sendFromWindow(treeline, id, 'Again')).result).toBe('Two.')
    expect(treeline.model.requests.at(-1)!.model).toBe('claude-sonnet-4-5')
    await expectAllCounted(treeline)

    await sendFromWindow(treeline, id, '/fork Try it')
    expect((await treeline.tree(id)).at(-1)).toMatchObject({ kind: 'fork', usage: { inputTokens: 1000 } })
    await expectAllCounted(treeline)

    const { client } = treeline
    const sent = () => JSON.stringify(treeline.model.requests.at(-1)!.messages)
    const checkpoint = (await client.call('checkpoints.list', { id }))[1]!.id
    const { undo } = await client.call('checkpoints.rewind', { id, checkpoint })
    expect((await send(treeline, id, 'Anew')).result).toBe('Two.')
    expect(sent().match(/ALDER|Again|Anew|<history>/g)).toEqual(['ALDER', 'Anew'])
    await client.call('checkpoints.rewind', { id, checkpoint: undo })
    await send(treeline, id, 'Onward')
    expect(sent().match(/ALDER|Again|Anew|Onward|<history>/g)).toEqual(['ALDER', 'Again', 'Onward'])
    await expectAllCounted(treeline)
  })

  test('resumes after a kill with its prompt sent once', async () => {
    const treeline = await spawnTreeline({
      agents,
      scenes: {
        ALDER: [say('One.'), call('Bash', { command: 'touch one' }), say('Resumed.'), say('Resumed.')],
      },
    })
    const { id } = await treeline.run('ALDER', { runtime, model: 'claude-sonnet-4-5' })
    expect((await send(treeline, id, 'BIRCH')).state).toBe('needs-input')

    await treeline.restart({ kill: true })
    await expect
      .poll(() => treeline.client.call('sessions.get', { id }))
      .toMatchObject({ state: 'completed', result: 'Resumed.' })
    const sent = JSON.stringify(treeline.model.requests.at(-1)!.messages)
    expect([sent.match(/ALDER/g), sent.match(/BIRCH/g)]).toEqual([['ALDER'], ['BIRCH']])
    expect(existsSync(join(treeline.project, 'one'))).toBe(false)
    expect(await treeline.inbox()).toEqual([])
    await expectAllCounted(treeline)
  })

  test('answers a background command, is steered, forks, and has a subagent stopped', async () => {
    const steered = Promise.withResolvers<void>()
    const treeline = await startTreeline({
      agents,
      scenes: {
        WATCH: [
          call('Bash', { command: 'while [ ! -e go ]; do sleep 0.1; done', run_in_background: true }),
          say('Watching.'),
          say('It has ended.'),
          { ...delegate('FOREVER', true), hold: steered.promise },
          ({ lastUserText }) => say(lastUserText.includes('Go left.') ? 'Went left.' : 'Went on.'),
          say('It was stopped.'),
          say('The fork’s answer.'),
        ],
        FOREVER: [{ text: 'Thinking', hold: new Promise(() => undefined) }],
      },
    })
    const { client } = treeline
    const { id } = await treeline.start('WATCH', { runtime, permissionMode: 'bypassPermissions' })
    const said = async () => outline(await treeline.transcript(id))

    expect((await treeline.settled(id)).result).toBe('Watching.')
    expect((await treeline.tree(id))[0]!.backgroundCommands).toBe(1)
    expect(await client.call('commands.list', { id })).toMatchObject([
      { command: expect.stringMatching(/ /), endedAt: null },
    ])
    await writeFile(join(treeline.project, 'go'), '')
    await expect.poll(said).toContain('say: It has ended.')

    const asked = treeline.model.requests.length
    await client.call('agents.send', { id, text: 'Delegate.' })
    await expect.poll(() => treeline.model.requests.length).toBeGreaterThan(asked)
    await client.call('agents.send', { id, text: 'Go left.' })
    // Its own record shows when the message is in its queue.
    const folder = join(treeline.home, '.claude/projects', treeline.project.replace(/[^a-z\d]/gi, '-'))
    const record = (await readdir(folder)).find((name) => name.endsWith('.jsonl'))!
    await expect.poll(() => readFile(join(folder, record), 'utf8')).toMatch(/"Delegate\."[^]*"enqueue"/)
    expect((await client.call('transcript.read', { id })).pending).toMatchObject([{ status: 'offered' }])
    steered.resolve()
    await expect.poll(said).toContain('say: Went left.')
    expect((await said()).filter((line) => line.endsWith(' left.'))).toEqual([
      'user: Go left.',
      'say: Went left.',
    ])

    await client.call('agents.stop', { id: (await treeline.tree(id))[1]!.id })
    expect((await treeline.settled(id)).result).toBe('It was stopped.')

    await sendFromWindow(treeline, id, '/fork Try it')
    expect((await treeline.tree(id))[2]).toMatchObject({ kind: 'fork', result: 'The fork’s answer.' })
    expect((await said()).at(-2)).toMatch(/^report: [^]*The fork’s answer/)
  })
})
