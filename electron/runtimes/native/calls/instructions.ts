import type { Problem } from '#shared/definitions'
import { notice, textBlock, type ResultEntry } from '#shared/transcript'
import { instructionsFor } from '../../../config/instructions'
import type { AgentRun } from '../agent-run'
import { formatInstruction } from '../prompts/system-prompt'

/** Adds the CLAUDE.md files and rules that concern a file, the first time that the agent uses one they cover. */
export async function withInstructions(agent: AgentRun, result: ResultEntry): Promise<ResultEntry> {
  const { session, conversation } = agent
  if (!result.seen || agent.definition?.omitClaudeMd) return result
  const { path } = result.seen
  const problems: Problem[] = []
  const found = await instructionsFor(path, session.profile, problems, session.facts.env)

  const isNew = (file: { path: string }): boolean => !conversation.givenInstructions.has(file.path)
  const [fresh, faults] = [found.filter(isNew), problems.filter(isNew)]
  for (const file of [...fresh, ...faults]) conversation.givenInstructions.add(file.path)
  for (const fault of faults)
    await session.note(agent.id, notice('warning', `${fault.path}: ${fault.message}`))
  if (fresh.length === 0) return result
  return {
    ...result,
    content: [
      ...result.content,
      ...fresh.map((instruction) => textBlock(`[Treeline] ${formatInstruction(instruction)}`)),
    ],
    instructions: fresh.map((instruction) => instruction.path),
  }
}
