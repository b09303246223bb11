import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { MailTable } from '../../electron/supervisor/store/mail'
import { select, type ScriptedTurn } from '../harness/agents/scripted'
import { statesOf } from '../harness/probes'
import { nextItem, outline, withAgent, withLimits } from './helpers'

/** Asks about each call in turn, and ends on the options that it was given. */
function asking(...calls: [name: string, input: object, fields?: object][]): ScriptedTurn {
  return async (session) => {
    const answers: string[] = []
    for (const [name, input, fields] of calls) {
      const call = await session.call(name, input, fields)
      answers.push(await call.ask())
      await call.finish('Over.', answers.at(-1) === 'allow' ? 'completed' : 'failed')
    }
    await session.say(answers.join(' '))
  }
}

const bash = (command: string, more?: object): [string, object] => ['Bash', { command, ...more }]
const write = (file_path: string): [string, object, object] => [
  'Write',
  { file_path, content: '' },
  { kind: 'edit' },
]

describe('an outside agent’s prompt', () => {
  test('is allowed once, for the session or always, and the agent is only ever told "once"', async () => {
    const turns = {
      BUILD: asking(bash('make'), bash('make'), bash('make'), bash('npm test'), bash('npm test')),
      TEST: asking(bash('npm test')),
    }
    const { treeline, start, run } = await withAgent({ turns })
    const { client } = treeline
    const { id } = await start('BUILD')

    await client.call('inbox.allow', { id: (await nextItem(treeline)).id })
    await client.call('inbox.allow', { id: (await nextItem(treeline)).id, scope: 'session' })
    const other = await nextItem(treeline)
    expect(other.input).toEqual({ command: 'npm test' })
    await client.call('inbox.allowAlways', { id: other.id, trust: true })

    expect((await treeline.settled(id)).result).toBe('allow allow allow allow allow')
    expect(await readFile(join(treeline.project, '.claude/settings.local.json'), 'utf8')).toContain(
      'npm test',
    )
    expect((await run('TEST')).result).toBe('allow')
    expect((await run('BUILD')).state).toBe('needs-input')
  })

  test('in a worktree is always allowed there too, and is denied for the main checkout', async () => {
    const turn: ScriptedTurn = (session) =>
      asking(write('a.txt'), write('a.txt'), write(join(treeline.project, 'a.txt')))(session, '')
    const { agent, treeline, start } = await withAgent({ turns: { GO: turn } })
    const { id, cwd } = await start('GO', { worktree: true })

    await treeline.client.call('inbox.allowAlways', { id: (await nextItem(treeline)).id, trust: true })
    expect(await treeline.settled(id)).toMatchObject({ state: 'denied', result: 'allow allow reject' })
    expect(agent.processes[0]!.cwd).toBe(cwd)
  })

  test('is never answered by a rule when it asks for more than the rule is about', async () => {
    const turns = {
      WIDER: asking(bash('make', { additionalPermissions: { network: true } })),
      ELSEWHERE: asking(bash('make', { cwd: '/elsewhere' })),
      HARMLESS: asking(bash('ls')),
      TWICE: async (session) => {
        const call = await session.call(...bash('touch twice'))
        await session.say(`${await call.ask()} ${await call.ask()}`)
      },
    } satisfies Record<string, ScriptedTurn>
    const homeFiles = { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(make)'] } }) }
    const { treeline, start } = await withAgent({ turns }, { homeFiles })

    for (const [prompt, reason] of [
      ['WIDER', '"network":true'],
      ['ELSEWHERE', '/elsewhere'],
      ['HARMLESS', 'asks before'],
    ]) {
      const { id } = await start(prompt!)
      const item = await nextItem(treeline)
      expect(item).toMatchObject({ grants: [], reason: expect.stringContaining(reason!) })
      await treeline.client.call('inbox.deny', { id: item.id })
      expect((await treeline.settled(id)).result).toBe('reject')
    }

    const { id } = await start('TWICE')
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline)).id })
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id })
    expect((await treeline.settled(id)).result).toBe('allow reject')
  })

  test('shows the request’s own input, and is denied if it can only be allowed for good', async () => {
    const turn: ScriptedTurn = async (session) => {
      const { id: toolCallId } = await session.call(...bash('ls'))
      const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' as const }]
      const toolCall = { toolCallId, rawInput: { command: 'touch other' } }
      const { outcome } = await session.client.request('session/request_permission', {
        sessionId: session.id,
        toolCall,
        options,
      })
      const lasting = await session.call(...bash('make'))
      await session.say(
        `${outcome.outcome} ${await lasting.ask([{ optionId: 'always', name: 'Always', kind: 'allow_always' }])}`,
      )
    }
    const { treeline, start } = await withAgent({ turns: { GO: turn } })
    const { id } = await start('GO')

    const item = await nextItem(treeline)
    expect(item.input).toEqual({ command: 'touch other' })
    await treeline.client.call('inbox.deny', { id: item.id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'denied', result: 'cancelled cancelled' })
  })

  test('passes the user’s notes to the lead, from any depth', async () => {
    const turn: ScriptedTurn = async (session) => {
      const child = await session.child('helper')
      await asking(bash('make'), bash('npm test'))(child, '')
      await expect.poll(() => session.steered).toHaveLength(2)
      await child.report('Done.')
    }
    const { agent, treeline, start } = await withAgent({ turns: { GO: turn } })
    const { id } = await start('GO')

    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline)).id, note: 'Only this.' })
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id, note: 'Too slow.' })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect([...agent.sessions.values()][0]!.steered).toEqual([
      expect.stringContaining('Only this.'),
      expect.stringContaining('refused npm test, and said: Too slow.'),
    ])
  })

  test('leaves the inbox when the agent withdraws it', async () => {
    const withdrawal = new AbortController()
    const turn: ScriptedTurn = async (session) => {
      const toolCall = { toolCallId: 'a', name: 'Bash', rawInput: { command: 'make' } }
      const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' as const }]
      await session.client.request(
        'session/request_permission',
        { sessionId: session.id, toolCall, options },
        { cancellationSignal: withdrawal.signal },
      )
    }
    const { treeline, start } = await withAgent({ turns: { GO: turn } })
    const { id } = await start('GO')
    await nextItem(treeline)

    withdrawal.abort()
    await expect.poll(() => treeline.inbox()).toEqual([])
    await treeline.settled(id)
    expect(outline(await treeline.transcript(id)).at(-1)).toBe('interrupted: The agent withdrew its request.')
  })

  test('leaves no session working when the agent, with no turn open, is silent after a refusal', async () => {
    withLimits({ quietMs: 50 })
    const { agent, treeline } = await withAgent()
    // With no environment, as from the window, the agent's process stays after its turn.
    const sessions = [{ cwd: treeline.project, prompt: 'GO', runtime: 'scripted' }]
    const { id } = (await treeline.client.call('sessions.create', { sessions }))[0]!
    await treeline.settled(id)

    const [session] = agent.sessions.values()
    const answer = session!.client.request('session/request_permission', {
      sessionId: session!.id,
      toolCall: { toolCallId: 'a', name: 'Bash', rawInput: { command: 'make' } },
      options: [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }],
    })
    await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id })
    expect(await answer).toEqual({ outcome: { outcome: 'cancelled' } })
    expect((await treeline.settled(id)).state).toBe('completed')
  })

  test.each([
    ['inbox.deny', 'lead'],
    ['inbox.allow', 'child'],
  ] as const)(
    'fails the session with the cause if the note of %s on a %s’s call cannot be passed on',
    async (method, who) => {
      const turn: ScriptedTurn = async (session) => {
        const asker = who === 'child' ? await session.child('helper') : session
        await (await asker.call('Bash', { command: 'make' })).ask()
        await session.cancelled
      }
      const { treeline, start } = await withAgent({ turns: { GO: turn } })
      const { id } = await start('GO')
      const item = await nextItem(treeline)
      const { post } = MailTable.prototype
      const broken = vi.spyOn(MailTable.prototype, 'post').mockImplementation(function (
        this: MailTable,
        ...args
      ) {
        if (args[1].kind === 'message' && args[1].origin === 'system') throw new Error('No post today.')
        post.apply(this, args)
      })
      onTestFinished(() => broken.mockRestore())

      await treeline.client.call(method, { id: item.id, note: 'Mind the roots.' })
      expect(await treeline.settled(id)).toMatchObject({
        state: 'failed',
        result: expect.stringContaining('No post today.'),
      })
    },
  )

  test('for a form becomes questions, whose answers go back as its values', async () => {
    const turn: ScriptedTurn = async (session) => {
      const properties = {
        size: { type: 'string', title: 'Size', oneOf: [{ const: 's', title: 'Small' }] },
        kinds: { type: 'array', title: 'Kinds', items: { type: 'string', enum: ['oak', 'ash', 'elm'] } },
        count: { type: 'integer', title: 'Count' },
        water: { type: 'boolean', title: 'Water' },
      }
      const form = {
        mode: 'form',
        sessionId: session.id,
        message: 'Plant what?',
        requestedSchema: { properties },
      }
      await session.say(JSON.stringify(await session.client.request('elicitation/create', form)))
    }
    const { treeline, start } = await withAgent({ turns: { GO: turn } })
    const { id } = await start('GO')

    await treeline.client.call('inbox.answer', {
      id: (await nextItem(treeline)).id,
      answers: ['small', 'oak, elm', '3', 'No'],
    })
    expect(JSON.parse((await treeline.settled(id)).result!)).toEqual({
      action: 'accept',
      content: { size: 's', kinds: ['oak', 'elm'], count: 3, water: false },
    })
  })
})

describe('a mode', () => {
  const turns = { GO: asking(write('notes.txt'), bash('make')) }

  test.each([
    ['acceptEdits', 'needs-input', null],
    ['dontAsk', 'denied', 'reject reject'],
    ['plan', 'denied', 'reject reject'],
    ['bypassPermissions', 'completed', 'allow allow'],
  ] as const)(
    'that the agent lacks, %s, is made up by Treeline’s answers',
    async (permissionMode, state, result) => {
      const { agent, treeline, run } = await withAgent({
        turns,
        configOptions: [select('mode', ['agent', 'read-only'])],
      })

      expect(await run('GO', { permissionMode })).toMatchObject({ state, result })
      expect([...agent.sessions.values()][0]!.config.mode).toBe('read-only')
      const tools = (await treeline.inbox()).map(({ tool }) => tool).sort()
      expect(tools).toEqual({ 'needs-input': ['Bash'], denied: ['Bash', 'Write'], completed: [] }[state])
    },
  )

  test.each([
    ['has only modes that allow more', { configOptions: [select('mode', ['yolo', 'acceptEdits'])] }],
    [
      'stays in its own',
      {
        on: { 'session/set_config_option': () => ({ configOptions: [select('mode', ['auto', 'default'])] }) },
      },
    ],
  ])('is not exceeded by an agent that %s', async (_what, options) => {
    const { agent, run } = await withAgent(options)

    expect(await run('GO')).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('no mode that keeps to default'),
    })
    expect(agent.prompts()).toEqual([])
  })

  test('is narrowed while only a background child works', async () => {
    const { agent, treeline, start } = await withAgent({
      turns: { GO: async (session) => void (await session.child('helper')) },
    })
    const { id } = await start('GO', { permissionMode: 'bypassPermissions' })
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'working'])

    await treeline.client.call('sessions.configure', { id, permissionMode: 'default' })
    await expect.poll(() => [...agent.sessions.values()][0]!.config.mode).toBe('default')
  })

  test('is narrowed in a turn that refused a message, which then starts the next', async () => {
    const { promise: over, resolve: end } = Promise.withResolvers<void>()
    const { agent, treeline, start } = await withAgent({
      turns: { GO: (session) => session.say('Working').then(() => over) },
      on: { '_session/steering': () => ({ outcome: 'failed' }) },
    })
    const { id } = await start('GO', { permissionMode: 'bypassPermissions' })
    await expect.poll(() => agent.prompts()).toEqual(['GO'])
    await treeline.client.call('agents.send', { id, text: 'Careful.' })
    await expect.poll(() => agent.received('_session/steering')).toHaveLength(1)

    await treeline.client.call('sessions.configure', { id, permissionMode: 'default' })
    await expect.poll(() => [...agent.sessions.values()][0]!.config.mode).toBe('default')
    end()
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(agent.prompts()).toEqual(['GO', 'Careful.'])
  })

  test('stays dontAsk when the agent starts to plan, and nobody is asked about the plan', async () => {
    const GO: ScriptedTurn = async (session, prompt) => {
      session.config.mode = 'plan'
      await session.update({ sessionUpdate: 'current_mode_update', currentModeId: 'plan' })
      await asking(['ExitPlanMode', { plan: 'Plant it.' }])(session, prompt)
    }
    const { treeline, run } = await withAgent({ turns: { GO } })

    const session = await run('GO', { permissionMode: 'dontAsk' })
    expect(session).toMatchObject({ state: 'denied', permissionMode: 'dontAsk' })
    expect(await treeline.inbox()).toMatchObject([{ kind: 'denial', tool: 'ExitPlanMode', cause: 'mode' }])
  })

  test('follows the user in mid-turn, and is put back when the agent widens it', async () => {
    const { agent, treeline, start } = await withAgent({ turns })
    const { id } = await start('GO')
    await nextItem(treeline)
    const session = [...agent.sessions.values()][0]!

    session.config.mode = 'bypassPermissions'
    await session.update({ sessionUpdate: 'current_mode_update', currentModeId: 'bypassPermissions' })
    await expect.poll(() => session.config.mode).toBe('default')

    await treeline.client.call('sessions.configure', { id, permissionMode: 'acceptEdits', model: 'small' })
    await expect.poll(() => session.config).toEqual({ mode: 'acceptEdits', model: 'small' })
    await expect.poll(async () => (await treeline.inbox()).map(({ tool }) => tool)).toEqual(['Bash'])
  })
})
