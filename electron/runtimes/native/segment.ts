import { coded } from '#shared/language/coded'
import { PART_BREAK } from '#shared/provenance'
import {
  systemMessage,
  type EntryBody,
  type MessageEntry,
  type SegmentEntry,
  type ToolSpec,
} from '#shared/transcript'
import type { AgentRun } from './agent-run'
import { leadChoices } from './preflight'
import { systemPrompt, type SystemPrompt } from './prompts/system-prompt'
import { renderSkill } from './skills'
import type { Toolbox } from './toolbox'

/**
 * Commits whatever the model must be told before its next request, and says whether there was anything.
 * A segment is a system prompt and a tool list. It is never edited: a new tool list starts another
 * segment, and a new mode is a message.
 */
export async function updateSegment(run: AgentRun, toolbox: Toolbox): Promise<boolean> {
  const { segment, planning, isPaused, settings } = run.conversation
  if (isPaused) return false
  // A fork keeps its parent's exact tool list in order to share its cache. Its own limits apply when it calls one.
  const tools = run.kind === 'fork' && segment ? segment.tools : await toolbox.specs()
  const entries: EntryBody[] = []
  if (!segment || JSON.stringify(segment.tools) !== JSON.stringify(tools)) {
    entries.push(await nextSegment(run, toolbox, tools))
  }
  if (planning !== (settings.mode === 'plan')) entries.push(planModeMessage(!planning, tools))
  if (entries.length > 0) await run.host.append(entries)
  return entries.length > 0
}

async function nextSegment(run: AgentRun, toolbox: Toolbox, tools: ToolSpec[]): Promise<SegmentEntry> {
  const { conversation, session, kind, definition } = run
  const { segment } = conversation
  const prompt = segment
    ? { system: segment.system, parts: segment.origins?.parts ?? [] }
    : await systemPrompt(run, (skill) => renderSkill(run, skill, ''))
  const { system, parts } = withServerInstructions(prompt, toolbox.serverInstructions(tools))
  const lead =
    segment?.origins?.lead ??
    (kind === 'lead' ? leadChoices(session.context, session.profile, definition) : undefined)
  return { kind: 'segment', system, tools, origins: { parts, lead, ...(await toolbox.origins()) } }
}

/** A late server's instructions can still be added, because its new tools invalidate the cache anyway. */
function withServerInstructions({ system, parts }: SystemPrompt, instructions: string[]): SystemPrompt {
  const added = instructions.filter((text) => !system.some((block) => block.includes(text)))
  if (added.length === 0) return { system, parts }
  return {
    system: [...system, added.join(PART_BREAK)],
    parts: [...parts, ...added.map(({ length }) => ({ kind: 'mcp', length }) as const)],
  }
}

function planModeMessage(planning: boolean, tools: ToolSpec[]): MessageEntry {
  const canExit = tools.some(({ name }) => name === 'ExitPlanMode')
  const whilePlanning = canExit ? 'told.planAndSubmit' : 'told.planAndAnswer'
  return { ...systemMessage(coded(planning ? whilePlanning : 'told.planOver')), planning }
}
