import type { ToolCall } from '#shared/transcript'
import type { AgentRun } from '../agent-run'
import type { Toolbox } from '../toolbox'
import { unusable } from '../tools/tool'
import { runCall } from './run-call'

/**
 * Runs one reply's calls. A change waits for the reads and changes before it, and everything waits for the
 * changes before it. Nothing waits for a subagent, which may itself be waiting for the user, but a handoff.
 */
export async function runCalls(agent: AgentRun, toolbox: Toolbox, calls: readonly ToolCall[]): Promise<void> {
  const tools = await Promise.all(calls.map(({ name }) => toolbox.find(name)))
  const handoffAt = tools.findIndex((tool) => tool?.handsOff)
  const all: Promise<void>[] = []
  let lastChange: Promise<unknown> = Promise.resolve()
  let reads: Promise<void>[] = []

  for (const [index, call] of calls.entries()) {
    if (index === handoffAt) continue
    const tool = tools[index]?.handsOff
      ? unusable(call.name, 'Ignored: of two handoffs in one turn, the first wins.')
      : tools[index]
    const changes = tool?.concurrent === false
    const done = Promise.all([lastChange, ...(changes ? reads : [])]).then(() => runCall(agent, call, tool))
    all.push(done)
    if (changes) [lastChange, reads] = [done, []]
    else if (!tool?.delegates) reads.push(done)
  }

  // Even after a failure, so that no process of this run is left when it returns.
  const failure = (await Promise.allSettled(all)).find((settled) => settled.status === 'rejected')
  if (failure) throw failure.reason
  const handoff = calls[handoffAt]
  if (handoff) await runCall(agent, handoff, tools[handoffAt])
}
