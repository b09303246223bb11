import { callsOf, type EntryBody, type ToolCall } from '#shared/transcript'
import type { Opening, PermissionState } from '../../native-host'
import type { AgentRun } from '../agent-run'
import type { Toolbox } from '../toolbox'
import { allowedOutright, type AllowedCall } from './authorize'
import { onlyReads, startOf } from './reach'

/**
 * Judges the calls that would start at once, before their reply is committed, so that one message records both.
 * The rest take the long way through `authorize`, which also reports whatever goes wrong here.
 */
export async function judgeOpening(
  agent: AgentRun,
  toolbox: Toolbox,
  entries: readonly EntryBody[],
  permissions: PermissionState,
): Promise<{ allowed: AllowedCall[]; opening: Opening }> {
  const last = entries.at(-1)
  const calls = last?.kind === 'reply' ? callsOf(last) : []
  const allowed =
    calls.length > 0 ? await firstAllowed(agent, toolbox, calls, permissions).catch(() => []) : []
  return {
    allowed,
    opening: {
      calls: allowed.map((each) => startOf(agent, each)),
      permissions,
      judgedAt: Date.now(),
      onlyReads: allowed.every(({ call }) => onlyReads(agent, call)),
    },
  }
}

/** One change, or the reads before the first. */
async function firstAllowed(
  agent: AgentRun,
  toolbox: Toolbox,
  calls: readonly ToolCall[],
  permissions: PermissionState,
): Promise<AllowedCall[]> {
  await agent.session.refreshSettings()
  // Listing the tools again may run the user's callbacks, and a paid reply must not wait for those.
  if (toolbox.isStale) return []
  const allowed: AllowedCall[] = []
  for (const call of calls) {
    const tool = await toolbox.find(call.name)
    if (!tool || tool.atomic || tool.delegates || tool.handsOff || (!tool.concurrent && allowed.length > 0))
      break
    const judged = await allowedOutright(agent, call, tool, permissions)
    if (judged) allowed.push(judged)
    if (!judged || !tool.concurrent) break
  }
  return allowed
}
