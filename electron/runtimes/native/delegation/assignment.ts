import type { Definition } from '#shared/definitions'
import { unknownModelMessage, type Effort } from '#shared/models'
import type { Chooser } from '#shared/provenance'
import { isSwitchedOn } from '#shared/session-options'
import { TEAM_TOOLS } from '#shared/teams'
import type { AgentRun } from '../agent-run'
import type { Assignment } from '../../native-host'

/** What a call asks for. Whatever it leaves open, the definition decides. */
interface Wishes {
  description: string
  task: string
  model?: string
  effort?: Effort
  background?: boolean
  isolated?: boolean
}

/** A subagent of this definition or, with none, a fork. */
export function assign(parent: AgentRun, definition: Definition | null, wishes: Wishes): Assignment {
  const { env, profile } = parent.session
  const model = definition ? childModel(parent, definition, wishes.model) : undefined
  const effort = wishes.effort ?? definition?.effort ?? null
  const wantsBackground = [
    isSwitchedOn(env, 'CLAUDE_CODE_FORK_SUBAGENT'),
    wishes.background,
    definition?.background,
    !definition,
  ]
  return {
    kind: definition ? 'subagent' : 'fork',
    definition,
    description: wishes.description,
    task: wishes.task,
    model: model?.id ?? null,
    effort,
    choosers: {
      model: model?.by ?? 'parent',
      effort: effort === null ? 'parent' : effort === definition?.effort ? 'definition' : 'call',
    },
    background: !isSwitchedOn(env, 'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS') && wantsBackground.includes(true),
    isolated: wishes.isolated === true || definition?.isolation === 'worktree',
    worktreeBase: profile.worktreeBase,
  }
}

/** A teammate takes a definition's prompt, tools and model. It must take messages, so it is never one-shot. */
export function asTeammate(definition: Definition): Definition {
  return { ...withTeamTools(definition), oneShot: false, skills: [] }
}

export function withTeamTools(definition: Definition): Definition {
  return { ...definition, tools: definition.tools && [...definition.tools, ...TEAM_TOOLS] }
}

/** The id of the model for an agent that this one starts, and who chose it. Null is this one's own. */
export function childModel(
  agent: AgentRun,
  definition: Definition,
  asked?: string,
): { id: string | null; by: Chooser } {
  const forced = agent.session.env.CLAUDE_CODE_SUBAGENT_MODEL?.trim()
  if (forced && !inherits(forced)) return { id: idOf(forced, agent), by: 'env' }
  if (asked && inherits(asked)) return { id: null, by: 'parent' }
  if (asked && asked !== definition.model) return { id: idOf(asked, agent), by: 'call' }
  const defined = knownModelOf(definition, agent)
  return { id: defined, by: defined ? 'definition' : 'parent' }
}

/** An unknown model in a definition has been reported as a problem, and is passed over. */
export function knownModelOf({ model }: Definition, agent: AgentRun): string | null {
  return model && agent.session.modelId(model) ? idOf(model, agent) : null
}

function inherits(name: string): boolean {
  return name.toLowerCase() === 'inherit'
}

function idOf(name: string, { session, now }: AgentRun): string {
  // An alias of the agent's own family keeps its version.
  const id = now.modelId.includes(`-${name.toLowerCase()}-`) ? now.modelId : session.modelId(name)
  if (!id) throw new Error(unknownModelMessage(name))
  return id
}
