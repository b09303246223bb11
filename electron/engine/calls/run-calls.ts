import type { ToolCall } from '#shared/transcript'
import type { Agent } from '../agent'
import type { Toolbox } from '../toolbox'
import { runCall } from './run-call'

/**
 * Runs one reply's calls. A change waits for the reads and changes before it, and everything waits for the
 * changes before it. Nothing waits for a subagent, which may itself be waiting for the user.
 */
export async function runCalls(agent: Agent, toolbox: Toolbox, calls: readonly ToolCall[]): Promise<void> {
  const tools = await Promise.all(calls.map(({ name }) => toolbox.find(name)))
  const all: Promise<void>[] = []
  let lastChange: Promise<unknown> = Promise.resolve()
  let reads: Promise<void>[] = []

  for (const [index, call] of calls.entries()) {
    const tool = tools[index]
    const changes = tool?.concurrent === false
    const done = Promise.all([lastChange, ...(changes ? reads : [])]).then(() => runCall(agent, call, tool))
    all.push(done)
    if (changes) [lastChange, reads] = [done, []]
    else if (tool?.name !== 'Agent') reads.push(done)
  }

  // Even after a failure, so that no process of this run is left when it returns.
  const failure = (await Promise.allSettled(all)).find((settled) => settled.status === 'rejected')
  if (failure) throw failure.reason
}
