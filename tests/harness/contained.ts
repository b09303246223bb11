import { expect } from 'vitest'
import type { NewSession } from '#shared/session-options'
import { call, say, type Step } from '../../electron/demo/script'
import { resultsOf } from './probes'
import type { SandboxOptions, TestTreeline } from './treeline'
import { startTreeline } from './vitest'

/** Treeline with a model that makes the call that a message holds as JSON. */
export function startObedient(options: SandboxOptions = {}): Promise<TestTreeline> {
  const obey: Step = ({ lastUserText }) => {
    const order = /^DO (\w+) (.*)$/m.exec(lastUserText)
    return order ? call(order[1]!, JSON.parse(order[2]!)) : say('Done.')
  }
  return startTreeline({ ...options, scenes: { START: Array(200).fill(obey), ...options.scenes } })
}

/** A session of `startObedient`, by default in the sandbox. Each call gives its status and its text. */
export async function openSession(treeline: TestTreeline, options: Partial<NewSession> = { sandbox: true }) {
  const session = await treeline.run('START', options)
  const results = () => resultsOf(treeline, session.id)
  const send = (tool: string, input: object) =>
    treeline.client.call('agents.send', { id: session.id, text: `DO ${tool} ${JSON.stringify(input)}` })
  async function after(act: () => Promise<unknown>): Promise<string> {
    const before = (await results()).length
    await act()
    const isOver = async () =>
      (await results()).length > before ||
      (await treeline.inbox()).some(
        ({ kind, sessionId }) => kind === 'permission' && sessionId === session.id,
      )
    // Each look reads the whole transcript.
    await expect.poll(isOver, { interval: 200 }).toBe(true)
    return (await results())[before]?.join(': ') ?? 'asked'
  }
  const make = (tool: string, input: object) => after(() => send(tool, input))
  const item = async () => (await treeline.inbox()).findLast(({ sessionId }) => sessionId === session.id)!
  return {
    session,
    make,
    item,
    bash: (command: string, more?: object) => make('Bash', { command, ...more }),
    /** Allows the latest item, and gives the result of its call. */
    allow: (how: { scope?: 'session'; sandboxed?: boolean } = {}) =>
      after(async () => treeline.client.call('inbox.allow', { id: (await item()).id, ...how })),
    after,
  }
}
