import { platform } from 'node:os'
import { join } from 'node:path'
import { PART_BREAK, type PromptPart, type SegmentOrigins } from '#shared/provenance'
import type { Memory } from '../../../config/memory'
import type { Instruction } from '../../../config/profile'
import { readsInstructions, type AgentRun } from '../agent-run'
import { renderSkill } from '../skills/render'
import { LEAD_PROMPT } from './lead'

const AS_SUBAGENT =
  'You are a subagent. Your last message is your report, and it is all that the agent who started you will see, so make it complete in itself. Messages that start with [Treeline] come from the app that runs you.'

const AS_TEAMMATE =
  'Your team shares a task list. Claim a task with TaskUpdate before you work on it, complete it when it is done, then look in TaskList for the next. Reach the lead or another teammate with SendMessage, and only when they need to know or act. When nothing is left for you, end your turn with a short report: the lead gets it, and you are woken if there is more. Messages that start with [Treeline] come from the app or from other agents, never from the user.'

const WITH_HANDOFFS = `# Handoffs
Some of your tools hand this conversation over to another agent, which then continues it in your place; control does not come back to you. Hand over as soon as the work is plainly that agent's, one handoff at a time and without announcing it. Otherwise answer yourself.`

export interface SystemPrompt {
  /** An agent's own prompt, which all agents of its type share in the cache, and then what is true of this one. */
  system: string[]
  parts: SegmentOrigins['parts']
}

export async function systemPrompt(agent: AgentRun): Promise<SystemPrompt> {
  const { definition } = agent
  const prompt: PromptPart = definition
    ? { kind: 'definition', path: definition.path ?? undefined, text: definition.prompt }
    : { kind: 'lead', text: LEAD_PROMPT }
  const blocks = [[prompt], await circumstances(agent)]
    .map((parts) => parts.filter(({ text }) => text.trim() !== ''))
    .filter((parts) => parts.length > 0)
  return {
    system: blocks.map((parts) => parts.map(({ text }) => text).join(PART_BREAK)),
    parts: blocks.flat().map(({ text, ...part }) => ({ ...part, length: text.length })),
  }
}

async function circumstances(agent: AgentRun): Promise<PromptPart[]> {
  const { definition, session, memory } = agent
  const [git, skills] = await Promise.all([
    definition?.oneShot ? undefined : session.readers.gitSnapshot(agent.cwd, session.env),
    preloadedSkills(agent),
  ])
  const instructions = readsInstructions(agent) ? session.profile.instructions : []
  return [
    { kind: 'environment', text: environmentFacts(agent) },
    { kind: 'handoffs', text: definition?.handoffs?.some(({ enabled }) => enabled) ? WITH_HANDOFFS : '' },
    ...instructions.map((file): PromptPart => ({
      kind: 'instructions',
      path: file.path,
      text: formatInstruction(file),
    })),
    ...skills,
    {
      kind: 'memory',
      path: memory && join(memory.folder, 'MEMORY.md'),
      text: memory ? memoryNote(memory) : '',
    },
    { kind: 'git', text: git ?? '' },
  ]
}

export function formatInstruction({ path, text }: Instruction): string {
  return `The user's standing instructions, from ${path}:\n\n${text}`
}

function environmentFacts({ cwd, kind, name, depth, worktree, session }: AgentRun): string {
  const { extraFolders } = session.profile
  const facts = [
    '# Environment',
    `Working folder: ${cwd}`,
    extraFolders.length > 0 && `Also open to you: ${extraFolders.join(', ')}`,
    worktree &&
      `This is a git worktree of ${worktree.mainCheckout}. Work only here, and leave that checkout alone.`,
    `Platform: ${platform()}`,
    `Date at the start of this conversation: ${new Date().toLocaleDateString('en-CA')}`,
    depth > 0 && AS_SUBAGENT,
    kind === 'teammate' && `You are ${name ?? ''}, a teammate. ${AS_TEAMMATE}`,
  ]
  return facts.filter(Boolean).join('\n')
}

function preloadedSkills(agent: AgentRun): Promise<PromptPart[]> {
  const skills = agent.session.profile.skills.filter(({ name }) => agent.definition?.skills?.includes(name))
  return Promise.all(
    skills.map(async (skill) => ({
      kind: 'skill' as const,
      path: skill.path,
      text: `# Skill: ${skill.name}\n${await renderSkill(agent, skill, '')}`,
    })),
  )
}

function memoryNote({ folder, text }: Memory): string {
  return `# Your memory
The folder ${folder} is yours, and lasts from one conversation to the next. Note there what a later you would want to know. MEMORY.md is loaded at each start, so keep it short and put details in other files.

${text === '' ? 'MEMORY.md is empty so far.' : `MEMORY.md says:\n\n${text}`}`
}
