import { once } from 'node:events'
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest'
import { only } from '#shared/capabilities'
import { verbatim } from '#shared/language/coded'
import { textBlock, textOf, textResult, type Entry, type MessageEntry } from '#shared/transcript'
import type { Child, Host, Outcome } from '../../electron/runtimes/host'
import type { AgentContext, Runtime } from '../../electron/runtimes/runtime'
import { RUNTIMES } from '../../electron/worker/runtimes'
import { startTreeline } from '../harness/vitest'

beforeAll(() => void RUNTIMES.unshift(() => scripted))
afterAll(() => void RUNTIMES.shift())

type Turn = (turn: { text: string; agent: AgentContext; host: Host; signal: AbortSignal }) => Promise<string>

let takeTurn: Turn
const close = vi.fn(async () => {})

/** A whole runtime. It reads a message, if there is one, and leaves the turn to the test. */
const scripted: Runtime = {
  answersTo: (name) => name === 'scripted',
  capabilities: only('message', 'stop', 'stopChild', 'live', 'configure'),
  planLead: async ({ options }) => ({
    definition: null,
    model: options.model ?? 'tiny',
    effort: null,
    permissionMode: options.permissionMode ?? 'default',
    team: [],
    worktreeBase: 'head',
    env: {},
  }),
  open: async () => ({
    async run(agent, host, signal) {
      const text = await read(host, await host.receive())
      return answer(host, await takeTurn({ text, agent, host, signal }))
    },
    close,
  }),
}

async function read(host: Host, { mail }: Awaited<ReturnType<Host['receive']>>): Promise<string> {
  if (!mail) return ''
  const message = mail.message as MessageEntry
  await host.deliver(mail, [message])
  return textOf(message.content)
}

async function answer(host: Host, result: string): Promise<Outcome> {
  await host.append([{ kind: 'reply', content: [textBlock(result)], model: 'tiny', stopReason: 'end_turn' }])
  return { phase: 'completed', result }
}

async function openCall(host: Host, id: string, name: string, input: Record<string, unknown>) {
  const content = [{ type: 'tool_use' as const, id, name, input }]
  await host.append([{ kind: 'reply', content, model: 'tiny', stopReason: 'tool_use' }])
  return { input, why: verbatim(`About ${name}.`), grants: [] }
}

function childCalled(name: string, fields?: Partial<Child>): Child {
  const task = `Be ${name}.`
  return { outsideId: name, callId: null, type: name, description: name, task, background: true, ...fields }
}

/** Reports a child, and waits for its result. */
function runChild(host: Host, child: Child, work: (host: Host, signal: AbortSignal) => Promise<string>) {
  return new Promise<string>((resolve, reject) => {
    host
      .child(child, async (own, signal) => {
        const outcome = await answer(own, await work(own, signal))
        resolve(outcome.result)
        return outcome
      })
      .catch(reject)
  })
}

async function abortOf(signal: AbortSignal) {
  if (!signal.aborted) await once(signal, 'abort')
}

function outline(entries: Entry[]): string[] {
  return entries.map((entry) => {
    if (entry.kind === 'message') return `${entry.origin}: ${textOf(entry.content)}`
    return entry.kind === 'result' ? `result: ${entry.status}` : entry.kind
  })
}

async function startScripted(turn: Turn) {
  takeTurn = turn
  close.mockClear()
  const treeline = await startTreeline({ key: false })
  const session = await treeline.start('Hello', { runtime: 'scripted' })
  const states = async () => (await treeline.tree(session.id)).map(({ state }) => state)
  return { treeline, session, id: session.id, states }
}

describe('another runtime', () => {
  test('runs a session with no API key, and is closed when that is over', async () => {
    const { treeline, id } = await startScripted(async ({ text }) => `You said ${text}.`)

    expect(await treeline.settled(id)).toMatchObject({
      runtime: 'scripted',
      source: 'treeline',
      model: 'tiny',
      state: 'completed',
      result: 'You said Hello.',
    })
    expect(outline(await treeline.transcript(id))).toEqual(['user: Hello', 'reply'])
    expect(close).toHaveBeenCalledOnce()
    await expect(treeline.start('Hello')).rejects.toMatchObject({ code: 'no-key' })
    await expect(treeline.start('Hello', { runtime: 'other' })).rejects.toMatchObject({
      code: 'invalid',
      message: 'There is no runtime called "other".',
    })
  })

  test("brings a grandchild's prompt and a denial to the inbox", async () => {
    const { treeline, id, states } = await startScripted(async ({ host }) => {
      await openCall(host, 'spawn', 'Agent', {})
      const child = childCalled('planner', { callId: 'spawn', background: false })
      const report = await runChild(host, child, (planner) =>
        runChild(planner, childCalled('builder'), async (builder) => {
          const verdict = await builder.ask('a', await openCall(builder, 'a', 'Bash', { command: 'make' }))
          await builder.finishCall(textResult('a', 'ok', 'Built.'))
          const push = await openCall(builder, 'b', 'Bash', { command: 'git push' })
          await builder.deny('b', { ...push, cause: 'rule' })
          return verdict
        }),
      )
      await host.finishCall(textResult('spawn', 'ok', report))
      return report
    })

    expect((await treeline.settled(id)).state).toBe('needs-input')
    const tree = await treeline.tree(id)
    expect(tree.map(({ type, depth }) => `${type} ${depth}`)).toEqual(['lead 0', 'planner 1', 'builder 2'])
    expect(await states()).toEqual(['waiting', 'working', 'needs-input'])
    const [prompt] = await treeline.inbox()
    expect(prompt).toMatchObject({ kind: 'permission', agentId: tree[2]!.id, input: { command: 'make' } })

    await treeline.client.call('inbox.allow', { id: prompt!.id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'denied', running: false })
    expect(outline(await treeline.transcript(tree[2]!.id))).toEqual([
      ...['task: Be builder.', 'reply', 'result: ok'],
      ...['reply', 'result: denied', 'reply'],
    ])
    expect((await treeline.tree(id))[2]!.result).toBe('allowed')
    // The runtime carried the reports itself, so the supervisor posted none.
    expect(outline(await treeline.transcript(id)).filter((line) => line !== 'reply')).toEqual([
      'user: Hello',
      'result: ok',
    ])
    const [denial] = await treeline.inbox()
    expect(denial).toMatchObject({ kind: 'denial', input: { command: 'git push' } })
    await expect(treeline.client.call('inbox.allow', { id: denial!.id })).rejects.toThrow(
      "This session's runtime, scripted, cannot do that.",
    )
  })

  test('has the cost that it reports counted', async () => {
    const tokens = { inputTokens: 100, outputTokens: 20, cacheReadTokens: 0, cacheWriteTokens: 0 }
    const { treeline, id } = await startScripted(async ({ host }) => {
      await host.usage({ ...tokens, model: 'tiny', costUsd: 0.25 })
      await host.usage({ ...tokens, model: 'tiny', costUsd: 0.5, contextTokens: 240 })
      return 'Done.'
    })

    expect((await treeline.settled(id)).usage).toMatchObject({ inputTokens: 200, costUsd: 0.75 })
    expect((await treeline.tree(id))[0]!.contextTokens).toBe(240)
    expect(await treeline.client.call('spending.pause', { paused: false })).toMatchObject({ todayUsd: 0.75 })
  })

  test('is steered by a message and a new mode in mid-turn', async () => {
    const modes: string[] = []
    const { treeline, id } = await startScripted(async ({ host }) => {
      let { settings } = await host.receive()
      for (;;) {
        modes.push(settings.mode)
        const news = await host.receive(settings)
        if (news.mail) return read(host, news)
        settings = news.settings
      }
    })

    await expect.poll(() => modes).toEqual(['default'])
    await treeline.client.call('sessions.configure', { id, permissionMode: 'plan' })
    await expect.poll(() => modes).toEqual(['default', 'plan'])
    await treeline.client.call('agents.send', { id, text: 'Turn left.' })
    expect((await treeline.settled(id)).result).toBe('Turn left.')
  })

  test('is interrupted while its background child goes on, and runs again when that is stopped', async () => {
    const aborted: string[] = []
    const untilAborted = async (name: string, signal: AbortSignal) => {
      await abortOf(signal)
      aborted.push(name)
      return 'Too late to be stored.'
    }
    const { treeline, id, states } = await startScripted(async ({ text, host, signal }) => {
      if (text === '') return 'The helper has ended.'
      await host.child(childCalled('helper'), async (own, its) =>
        answer(own, await untilAborted('helper', its)),
      )
      await host.stream({ thinking: '', text: 'Stored once.' })
      await answer(host, 'Stored once.')
      return untilAborted('lead', signal)
    })
    await expect.poll(async () => outline(await treeline.transcript(id))).toContain('reply')
    expect(await states()).toEqual(['working', 'working'])

    await treeline.client.call('agents.interrupt', { id })
    expect(aborted).toEqual(['lead'])
    expect(await states()).toEqual(['waiting', 'working'])

    await treeline.client.call('agents.stop', { id: (await treeline.tree(id))[1]!.id })
    expect(aborted).toEqual(['lead', 'helper'])
    expect((await treeline.settled(id)).result).toBe('The helper has ended.')
    expect(await states()).toEqual(['completed', 'stopped'])
    expect(outline(await treeline.transcript(id))).toEqual(['user: Hello', 'reply', 'notice', 'reply'])
  })

  test('is asked to run each unfinished agent again after a restart', async () => {
    const { treeline, id, states } = await startScripted(async ({ text, agent, host, signal }) => {
      if (text === '') return `Resumed ${agent.outsideId ?? 'the lead'}.`
      await host.child(childCalled('helper'), async (own, its) => {
        await abortOf(its)
        return answer(own, 'Too late to be stored.')
      })
      await abortOf(signal)
      return 'Too late to be stored.'
    })
    await expect.poll(states).toEqual(['working', 'working'])

    await treeline.restart()
    await treeline.settled(id)
    const results = (await treeline.tree(id)).map(({ result }) => result)
    expect(results).toEqual(['Resumed the lead.', 'Resumed helper.'])
  })

  test('keeps its own ids and capabilities across a restart', async () => {
    const { treeline, id } = await startScripted(async ({ agent, host }) => {
      await host.remember({ outsideId: 'theirs-1', capabilities: only('message', 'live', 'clear') })
      await runChild(host, childCalled('helper'), async () => 'Helped.')
      return `Resumed ${agent.outsideId ?? 'nothing'}.`
    })
    expect((await treeline.settled(id)).result).toBe('Resumed nothing.')

    await treeline.restart()
    await treeline.client.call('agents.send', { id, text: 'Again.' })
    expect(await treeline.settled(id)).toMatchObject({
      result: 'Resumed theirs-1.',
      agents: 2,
      capabilities: { clear: true, stop: false },
    })
    await expect(treeline.client.call('agents.send', { id, text: '/fork it' })).rejects.toMatchObject({
      code: 'conflict',
    })
  })
})
