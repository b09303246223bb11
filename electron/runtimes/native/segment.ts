import { PART_BREAK } from '#shared/provenance'
import {
  notice,
  systemMessage,
  type EntryBody,
  type MessageEntry,
  type SegmentEntry,
  type ToolSpec,
} from '#shared/transcript'
import type { AgentRun } from './agent-run'
import { leadChoices } from './lead-choices'
import { isThinking } from './model/messages'
import { systemPrompt, type SystemPrompt } from './prompts/system-prompt'
import type { Toolbox } from './toolbox'

/**
 * Commits whatever the model must be told before its next request, and says whether there was anything.
 * A segment is never edited: a new tool list starts a segment, and a new mode is a message.
 */
export async function briefModel(agent: AgentRun, toolbox: Toolbox): Promise<boolean> {
  const { segment, planning, isPaused } = agent.conversation
  const { mode } = agent.now
  if (isPaused) return false
  // A fork keeps its parent's list to the letter, so as to read its cache. Its limits apply when it calls.
  const tools = agent.kind === 'fork' && segment ? segment.tools : await toolbox.specs()
  const entries: EntryBody[] = []
  if (!segment || JSON.stringify(segment.tools) !== JSON.stringify(tools)) {
    entries.push(await nextSegment(agent, toolbox, tools))
  }
  if (planning !== (mode === 'plan')) {
    entries.push(
      planModeMessage(
        mode === 'plan',
        tools.some(({ name }) => name === 'ExitPlanMode'),
      ),
    )
  }
  if (entries.length > 0) await agent.host.append(entries)
  return entries.length > 0
}

/** Starts the same segment afresh, so that no thinking so far is sent again. False if there is none to drop. */
export async function dropThinking({ conversation, host }: AgentRun): Promise<boolean> {
  const { segment, history, segmentStart } = conversation
  const hasThinking = history
    .slice(segmentStart)
    .some((entry) => entry.kind === 'reply' && entry.content.some(isThinking))
  if (!segment || !hasThinking) return false
  const { system, tools, origins } = segment
  await host.append([
    notice('info', "The API refused the model's earlier thinking, so the conversation goes on without it."),
    { kind: 'segment', system, tools, origins },
  ])
  return true
}

async function nextSegment(agent: AgentRun, toolbox: Toolbox, tools: ToolSpec[]): Promise<SegmentEntry> {
  const { conversation, session, kind, definition } = agent
  const { segment } = conversation
  const prompt = segment
    ? { system: segment.system, parts: segment.origins?.parts ?? [] }
    : await systemPrompt(agent)
  const { system, parts } = withServerInstructions(agent, prompt, tools)
  const lead =
    segment?.origins?.lead ??
    (kind === 'lead' ? leadChoices(session.facts, session.profile, definition) : undefined)
  return { kind: 'segment', system, tools, origins: { parts, lead, ...(await toolbox.origins()) } }
}

/** A server's instructions come with its tools, even late: the new tool list costs the cache anyway. */
function withServerInstructions(
  { session, ownServers }: AgentRun,
  { system, parts }: SystemPrompt,
  tools: ToolSpec[],
): SystemPrompt {
  const names = new Set(tools.map(({ name }) => name))
  const added = [session.servers, ownServers]
    .flatMap((servers) => servers.instructionsFor(names))
    .filter((text) => !system.some((block) => block.includes(text)))
  if (added.length === 0) return { system, parts }
  return {
    system: [...system, added.join(PART_BREAK)],
    parts: [...parts, ...added.map(({ length }) => ({ kind: 'mcp', length }) as const)],
  }
}

function planModeMessage(planning: boolean, canExit: boolean): MessageEntry {
  const handIn = canExit ? 'submit your plan with ExitPlanMode' : 'give your findings and plan as your answer'
  const text = planning
    ? `Plan mode is on: you can read and search, and every change will be denied. When you know enough, ${handIn}.`
    : 'Plan mode is off: you may make changes again.'
  return { ...systemMessage(text), planning }
}
