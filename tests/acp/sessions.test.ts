import { RequestError } from '@agentclientprotocol/sdk/unstable'
import { describe, expect, test } from 'vitest'
import { isAlive } from '../../electron/platform/processes/process-table'
import type { ScriptedAgentOptions, ScriptedTurn } from '../harness/agents/scripted'
import { statesOf } from '../harness/probes'
import { nextItem, outline, send, withAgent, withLimits } from './helpers'

const untilCancelled: ScriptedTurn = async (session) => {
  await session.say('Working')
  await session.cancelled
}

describe('an outside session', () => {
  test('stores thinking, calls, diffs and plans as ordinary entries', async () => {
    const turn: ScriptedTurn = async (session) => {
      await session.think('Hm.')
      await session.say('Loo')
      await session.say('king.')
      const content = [{ type: 'diff' as const, path: 'a.txt', oldText: 'old\n', newText: 'new\n' }]
      await (await session.call('patch', { filePath: 'a.txt' }, { kind: 'edit', content })).finish('Patched.')
      await session.update({
        sessionUpdate: 'plan',
        entries: [{ content: 'Test', priority: 'low', status: 'pending' }],
      })
      await session.call('Bash', { command: 'never finished' })
      await session.say('Over.')
    }
    const { treeline, run } = await withAgent({ turns: { GO: turn } })
    const { id, result, model, usage } = await run('GO')

    expect([result, model, usage.costUsd]).toEqual(['Over.', 'large', null])
    const entries = await treeline.transcript(id)
    expect(outline(entries).slice(0, 7)).toEqual([
      ...['user: GO', 'thinking', 'say: Looking.', 'call Edit', 'ok: Patched.'],
      ...['call TodoWrite', 'ok: [ ] Test'],
    ])
    expect(entries[2]).toMatchObject({ diff: expect.stringContaining('-old\n+new') })
  })

  test('holds no process when idle, and comes back with its conversation and its running cost', async () => {
    withLimits({ idleMs: 50 })
    const { agent, treeline, run } = await withAgent({
      turns: { ONE: (s) => s.cost(0.25), TWO: (s) => s.cost(0.75) },
    })
    const { id } = await run('ONE')
    await expect.poll(() => isAlive(agent.processes[0]!.pid)).toBe(false)

    // With no environment the message comes from the window, for which the supervisor keeps a session open.
    await treeline.client.call('agents.send', { id, text: 'TWO' })
    expect((await treeline.settled(id)).usage.costUsd).toBe(0.75)
    await expect.poll(() => isAlive(agent.processes[1]!.pid)).toBe(false)
    expect([agent.sessions.size, agent.prompts()]).toEqual([1, ['ONE', 'TWO']])
  })

  test('works until its children are idle, and records a lead that then speaks unprompted', async () => {
    const { promise: child, resolve } = Promise.withResolvers<any>()
    const { treeline, start } = await withAgent({
      turns: { GO: async (session) => resolve(await session.child('helper')) },
    })
    const { id } = await start('GO')
    const helper = await child
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'working'])

    await helper.parent.say('Still waiting.')
    await expect.poll(async () => outline(await treeline.transcript(id))).toContain('say: Still waiting.')
    await helper.report('Helped.')
    await helper.parent.say('Thanks.')
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Thanks.' })
    expect((await treeline.tree(id))[1]).toMatchObject({ result: 'Helped.', background: true })
  })

  test('shows a child that is given more to do as the same subagent', async () => {
    const turn: ScriptedTurn = async (session) => {
      const child = await session.child('helper')
      await child.report('First.')
      await child.state({ state: 'running' })
      await child.report('Second.')
    }
    const { treeline, run } = await withAgent({ turns: { GO: turn } })
    const tree = await treeline.tree((await run('GO')).id)

    expect(tree).toHaveLength(2)
    expect(outline(await treeline.transcript(tree[1]!.id))).toEqual([
      'task: helper',
      'say: First.',
      'say: Second.',
    ])
  })

  test('keeps a message for after the turn if the agent cannot be steered, and is interrupted', async () => {
    const { agent, treeline, start } = await withAgent({
      turns: { GO: untilCancelled },
      offers: { _meta: {} },
    })
    const { id } = await start('GO')
    await expect
      .poll(async () => (await treeline.client.call('transcript.read', { id })).draft?.text)
      .toBe('Working')
    await treeline.client.call('agents.send', { id, text: 'Next' })
    expect(agent.prompts()).toEqual(['GO'])

    await treeline.client.call('agents.interrupt', { id })
    expect((await treeline.settled(id)).result).toBe('Done.')
    expect([agent.prompts(), agent.processes.length]).toEqual([['GO', 'Next'], 1])
  })

  describe('that is sent a message in a turn', () => {
    async function steered(answer: NonNullable<ScriptedAgentOptions['on']>[string], offers = {}) {
      const setup = await withAgent({
        turns: { GO: untilCancelled },
        on: { '_session/steering': answer },
        offers,
      })
      const { agent, treeline, start } = setup
      const { id } = await start('GO')
      await expect.poll(agent.prompts).toEqual(['GO'])
      await treeline.client.call('agents.send', { id, text: 'First' })
      await expect.poll(() => agent.received('_session/steering')).toHaveLength(1)
      const read = () => treeline.client.call('transcript.read', { id })
      const pending = async () => (await read()).pending.map(({ text, status }) => `${status}: ${text}`)
      const typed = async () => outline((await read()).entries).filter((line) => line.startsWith('user'))
      return { ...setup, id, read, pending, typed }
    }

    test('keeps what the turn does not take queued, in order, through a restart', async () => {
      const { agent, treeline, id, pending, typed } = await steered(() => ({ outcome: 'failed' }))
      await treeline.client.call('agents.send', { id, text: 'Second' })
      // The new mode is applied only after the refusal has been dealt with.
      await treeline.client.call('sessions.configure', { id, permissionMode: 'plan' })
      await expect.poll(() => [...agent.sessions.values()][0]!.config.mode).toBe('plan')
      expect(await pending()).toEqual(['queued: First', 'queued: Second'])

      await treeline.restart()
      await treeline.settled(id)
      expect(agent.heard).toEqual(['GO', 'First', 'Second'])
      expect([await typed(), await pending()]).toEqual([['user: GO', 'user: First', 'user: Second'], []])
    })

    test('counts it as read only when an agent with a queue of its own says so', async () => {
      let report: (id: string, state: string) => Promise<void>
      const { agent, treeline, id, pending, typed } = await steered(
        (_params, { client }) => {
          report = (command_uuid, state) =>
            client.notify('_claude/sdkMessage', { message: { command_uuid, state } })
          return { outcome: 'injected' }
        },
        { agentCapabilities: { _meta: { claudeCode: {} } } },
      )
      await treeline.client.call('agents.send', { id, text: 'Second' })
      await expect.poll(() => agent.received('_session/steering')).toHaveLength(2)
      expect(await pending()).toEqual(['offered: First', 'offered: Second'])
      // As it starts, Claude Code accepts messages before it has said a word of its prompt.
      await report('go', 'queued')
      await report('go', 'started')
      await report('first', 'queued')
      await report('second', 'queued')
      await report('first', 'started')
      await expect.poll(typed).toEqual(['user: GO', 'user: First'])

      await treeline.client.call('agents.send', { id, text: 'Third' })
      await expect.poll(() => agent.received('_session/steering')).toHaveLength(3)
      await treeline.client.call('agents.interrupt', { id })
      await treeline.settled(id)
      expect(await pending()).toEqual(['unsent: Second', 'unsent: Third'])
    })

    test('counts it as read at the next step, and sends it again if a refusal ends the turn first', async () => {
      const { agent, treeline, start } = await withAgent({
        turns: {
          async GO(session) {
            await session.say('First step.')
            await expect.poll(() => session.steered).toEqual(['Read'])
            await read.promise
            await session.cost(0)
            const call = await session.call('Bash', { command: 'make' })
            // As in Codex, whose only refusal ends the turn and drops what that has yet to read.
            await call.ask([
              { optionId: 'allow', name: 'Yes', kind: 'allow_once' },
              { optionId: 'cancel', name: 'No', kind: 'reject_once' },
            ])
            return 'cancelled'
          },
        },
      })
      const read = Promise.withResolvers<void>()
      const { id } = await start('GO')
      const session = () => [...agent.sessions.values()][0]
      async function offer(text: string, model: string) {
        await treeline.client.call('agents.send', { id, text })
        await expect.poll(() => agent.heard).toContain(text)
        // A setting is applied only after the agent's answer has been dealt with.
        await treeline.client.call('sessions.configure', { id, model })
        await expect.poll(() => session()!.config.model).toBe(model)
        const { pending } = await treeline.client.call('transcript.read', { id })
        expect(pending).toMatchObject([{ text, status: 'offered' }])
      }

      await offer('Read', 'small')
      read.resolve()
      const prompt = await nextItem(treeline)
      await offer('Dropped', 'large')
      await treeline.client.call('inbox.deny', { id: prompt.id })
      await treeline.settled(id)
      expect(agent.heard.filter((text) => !text.includes('make'))).toEqual([
        'GO',
        'Read',
        'Dropped',
        'Dropped',
      ])
      const lines = outline(await treeline.transcript(id))
      expect(lines.slice(0, 4)).toEqual(['user: GO', 'say: First step.', 'user: Read', 'call Bash'])
      expect(lines.slice(4).filter((line) => line.startsWith('user'))).toEqual(['user: Dropped'])
    })

    test('does not send the note on an answer again after a crash', async () => {
      withLimits({ cancelMs: 50 })
      const { agent, treeline, start } = await withAgent({
        turns: {
          async GO(session) {
            await session.say('Next step.')
            await (await session.call('Bash', { command: 'make' })).ask()
            return untilCancelled(session)
          },
        },
        on: { '_session/steering': () => new Promise(() => undefined) },
      })
      const { id } = await start('GO')
      await treeline.client.call('inbox.deny', { id: (await nextItem(treeline)).id, note: 'Deploy instead' })
      await expect.poll(() => agent.received('_session/steering')).toHaveLength(1)
      await treeline.restart()
      await treeline.settled(id)
      expect(agent.prompts().join()).not.toContain('Deploy')
      expect((await treeline.client.call('transcript.read', { id })).pending).toMatchObject([
        { status: 'unsent', text: expect.stringContaining('Deploy instead') },
      ])
    })

    test.each(['the agent', 'Treeline'])(
      'leaves it to the user if %s ends before it is taken',
      async (who) => {
        withLimits({ cancelMs: 50 })
        const { agent, treeline, id, read, pending, typed } = await steered(
          () => new Promise(() => undefined),
        )
        expect(await pending()).toEqual(['offered: First'])
        const messageId = (await read()).pending[0]!.id
        await expect(treeline.client.call('messages.withdraw', { id, messageId })).rejects.toThrow('already')

        if (who === 'Treeline') await treeline.restart()
        else void agent.processes[0]!.exit(1)
        await treeline.settled(id)
        expect([await typed(), await pending()]).toEqual([['user: GO'], ['unsent: First']])
        expect(outline((await read()).entries)).toContainEqual(expect.stringContaining('had not confirmed'))

        await treeline.client.call('messages.resend', { id, messageId })
        await treeline.settled(id)
        expect(agent.heard.filter((text) => text.includes('First'))).toEqual(['First'])
      },
    )
  })

  test.each([
    ['resume', {}],
    ['load', { agentCapabilities: { loadSession: true } }],
  ])('goes on after a restart through session/%s, with no prompt sent twice', async (method, offers) => {
    const turn: ScriptedTurn = async (session) => {
      await session.say('Before.')
      await (await (await session.child('helper')).call('Bash', { command: 'make' })).ask()
      await session.cancelled
    }
    const { agent, treeline, start } = await withAgent({ turns: { GO: turn }, offers })
    const { id } = await start('GO')
    await nextItem(treeline)

    await treeline.restart()
    await expect.poll(() => statesOf(treeline, id)).toEqual(['completed', 'stopped'])
    expect(agent.received(`session/${method}`)).toHaveLength(1)
    expect(agent.prompts()).toEqual(['GO', expect.stringContaining('Treeline restarted')])
    expect(outline(await treeline.transcript(id)).filter((line) => line.startsWith('say'))).toEqual([
      'say: Before.',
      'say: Done.',
    ])
    expect(await treeline.inbox()).toEqual([])
  })

  test('whose agent cannot resume waits for a message, and then tells it the conversation', async () => {
    const { agent, treeline, start } = await withAgent({
      turns: {},
      offers: { agentCapabilities: {} },
      on: {
        'session/prompt': (params, { usual }) =>
          params.prompt[0].text === 'GO' ? new Promise(() => undefined) : usual(),
      },
    })
    withLimits({ cancelMs: 50 })
    const { id } = await start('GO')
    await expect.poll(agent.prompts).toEqual(['GO'])

    await treeline.restart()
    expect(await treeline.settled(id)).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('could not resume'),
    })
    expect(agent.prompts()).toEqual(['GO'])
    expect(outline(await treeline.transcript(id))).toContainEqual(expect.stringContaining('had not answered'))
    expect((await send(treeline, id, 'Go on')).state).toBe('completed')
    expect(agent.prompts()[1]).toMatch(/<history>\nuser: GO\n<\/history>\nGo on$/)
  })

  test('says how to sign in, and sends its first prompt once that is done', async () => {
    let isSignedIn = false
    const { agent, treeline, run } = await withAgent({
      on: {
        'session/new': (_params, { usual }) =>
          isSignedIn ? usual() : Promise.reject(RequestError.authRequired()),
      },
    })
    const { id, result } = await run('GO')
    expect(result).toContain('is not signed in')

    isSignedIn = true
    await send(treeline, id, 'Again')
    expect(agent.prompts()[0]).toBe('GO')
  })
})
