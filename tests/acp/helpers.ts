import { expect, onTestFinished } from 'vitest'
import { textOf, type Entry } from '#shared/transcript'
import { LIMITS } from '../../electron/runtimes/acp/limits'
import type { ScriptedAgentOptions } from '../harness/agents/scripted'
import type { SandboxOptions, TestTreeline } from '../harness/treeline'
import { startScriptedAgent, startTreeline } from '../harness/vitest'

/** Treeline with no key, and the scripted agent as the runtime `scripted`. */
export async function withAgent(
  options?: ScriptedAgentOptions,
  sandbox?: SandboxOptions,
  open = startTreeline,
) {
  const agent = await startScriptedAgent(options)
  const treeline = await open({ key: false, settings: { runtimes: { scripted: agent.runtime } }, ...sandbox })
  const start: TestTreeline['start'] = (prompt, more) =>
    treeline.start(prompt, { runtime: 'scripted', ...more })
  const run: TestTreeline['run'] = async (prompt, more) => treeline.settled((await start(prompt, more)).id)
  return { agent, treeline, start, run }
}

/** Shortens the runtime's waits for this test, which must run Treeline in its own process. */
export function withLimits(limits: Partial<typeof LIMITS>) {
  const usual = { ...LIMITS }
  Object.assign(LIMITS, limits)
  onTestFinished(() => void Object.assign(LIMITS, usual))
}

export function outline(entries: Entry[]): string[] {
  return entries.flatMap((entry) => {
    if (entry.kind === 'message') return `${entry.origin}: ${textOf(entry.content)}`
    if (entry.kind === 'result') return `${entry.status}: ${textOf(entry.content)}`
    if (entry.kind === 'notice') return `notice: ${entry.text}`
    if (entry.kind !== 'reply') return entry.kind
    return entry.content.map((block) => {
      if (block.type === 'tool_use') return `call ${block.name}`
      return block.type === 'text' ? `say: ${block.text}` : block.type
    })
  })
}

/** The one open item that is no denial, once there is one. */
export async function nextItem(treeline: TestTreeline) {
  const waiting = async () => (await treeline.inbox()).filter(({ kind }) => kind !== 'denial')
  await expect.poll(waiting, { timeout: 60_000 }).toHaveLength(1)
  return (await waiting())[0]!
}

/** Each request that a real agent made in a scene is counted once. The model takes 1,000 tokens for each. */
export async function expectAllCounted(treeline: TestTreeline) {
  const { total } = await treeline.client.call('usage.report', {})
  const { length: requests } = treeline.model.requests
  expect(total).toMatchObject({ requests, inputTokens: requests * 1000 })
  // The prices of Sonnet 4.5.
  expect(total.costUsd).toBeCloseTo((total.inputTokens * 3 + total.outputTokens * 15) / 1e6, 6)
}

export async function send(treeline: TestTreeline, id: string, text: string) {
  await treeline.client.call('agents.send', { id, text, env: treeline.env })
  return treeline.settled(id)
}

/** With no environment a message is the window's, after which the agent's process stays for the next. */
export async function sendFromWindow(treeline: TestTreeline, id: string, text: string) {
  await treeline.client.call('agents.send', { id, text })
  return treeline.settled(id)
}
