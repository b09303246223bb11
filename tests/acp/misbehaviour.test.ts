import { describe, expect, test } from 'vitest'
import { isAlive } from '../../electron/platform/processes/process-table'
import type { ScriptedTurn } from '../harness/agents/scripted'
import { statesOf } from '../harness/probes'
import { nextItem, outline, send, withAgent, withLimits } from './helpers'

const line = (sessionId: string, update: object) =>
  `${JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params: { sessionId, update } })}\n`
const chunk = (text: string) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } })
const FLOODED = 'sent far more than any session needs'

const FAULTS: [what: string, why: string, turn: ScriptedTurn][] = [
  ['exits', 'exited with code 3', ({ process }) => process.exit(3)],
  ['hangs', 'stopped answering', ({ process }) => process.hang()],
  ['prints one endless line', FLOODED, ({ process }) => process.flood('x')],
  ['prints endless garbage', FLOODED, ({ process }) => process.flood('Last words {\n')],
  ['floods its error output', FLOODED, ({ process }) => process.flood('Last words\n', 'stderr')],
  [
    'writes an endless reply',
    FLOODED,
    ({ id, process }) => process.flood(line(id, chunk('x'.repeat(10_000)))),
  ],
  [
    'opens endless calls',
    FLOODED,
    async (session) => {
      for (let count = 0; count < 25; count++) await session.call('Bash', {})
      await session.cancelled
    },
  ],
]

describe('an agent that misbehaves', () => {
  test.each(FAULTS)('fails only its own session when it %s', async (what, why, fault) => {
    withLimits({ messageChars: 500_000, charsPerTick: 2_000_000, replyChars: 50_000, openCalls: 20 })
    const turns: Record<string, ScriptedTurn> = {
      BAD: async (session) => {
        await session.process.stderr('\x1b[31mLast words\x1b[0m\n')
        await fault(session, '')
      },
      GOOD: async (session) => session.say(await (await session.call('Bash', { command: 'make' })).ask()),
    }
    const { agent, treeline, start, run } = await withAgent({ turns })
    const good = await start('GOOD')
    const prompt = await nextItem(treeline)
    if (what === 'hangs') withLimits({ tickMs: 500 })

    const { id, state, result } = await run('BAD')
    expect(state).toBe('failed')
    expect(result).toContain(why)
    expect(result).toMatch(/The end of its output:\n[^]*Last words/)
    expect(result!.length).toBeLessThan(2200)
    await expect.poll(() => isAlive(agent.processes[1]!.pid)).toBe(false)

    await treeline.client.call('inbox.allow', { id: prompt.id })
    expect((await treeline.settled(good.id)).result).toBe('allow')
    expect((await send(treeline, id, 'Again')).result).toBe('Done.')
  })

  test('is understood between stray lines, unknown updates and messages for no session', async () => {
    const turn: ScriptedTurn = async (session) => {
      const strays = [
        'Starting…\r\n',
        '{"jsonrpc":\n',
        '["jsonrpc"]\n',
        '{"jsonrpc":"2.0","id":999,"result":{}}\n',
      ]
      await session.process.stdout(
        [...strays, line(session.id, { sessionUpdate: 'new' }), line('other', chunk('No.'))].join(''),
      )
      await session.update({ sessionUpdate: 'tool_call_update', toolCallId: 'unknown', status: 'completed' })
      await session.say('Fine.')
    }
    const { treeline, run } = await withAgent({ turns: { GO: turn } })

    expect(outline(await treeline.transcript((await run('GO')).id))).toEqual(['user: GO', 'say: Fine.'])
  })

  test('fails with its output if it hangs as it starts', async () => {
    withLimits({ answerMs: 3000 })
    const { run } = await withAgent({
      on: { initialize: (_params, { process }) => process.stderr('No disk').then(() => process.hang()) },
    })

    expect((await run('GO')).result).toMatch(/stopped answering[^]*No disk/)
  })

  test('fails if its turn stalls, though it answers other requests', async () => {
    withLimits({ stalledTurnMs: 500 })
    const { run } = await withAgent({ turns: { GO: (session) => session.cancelled } })

    expect((await run('GO')).result).toContain('stopped answering')
  })

  test('is ended if it ignores an interrupt', async () => {
    withLimits({ cancelMs: 100, exitMs: 100 })
    const { agent, treeline, start } = await withAgent({ turns: { GO: ({ process }) => process.hang() } })
    const { id } = await start('GO')
    await expect.poll(agent.prompts).toEqual(['GO'])

    await treeline.client.call('agents.interrupt', { id })
    expect(isAlive(agent.processes[0]!.pid)).toBe(false)
    expect((await treeline.settled(id)).state).toBe('stopped')
  })

  test('fails a waiting lead, and withdraws a child’s prompt, when it exits', async () => {
    const turn: ScriptedTurn = async (session) => {
      const call = await (await session.child('helper')).call('Bash', { command: 'make' })
      call.ask().catch(() => undefined)
    }
    const { agent, treeline, start } = await withAgent({ turns: { GO: turn } })
    const { id } = await start('GO')
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'needs-input'])

    void agent.processes[0]!.exit(1)
    await expect.poll(() => statesOf(treeline, id)).toEqual(['failed', 'failed'])
    expect([await treeline.inbox(), agent.prompts()]).toEqual([[], ['GO']])
  })
})
