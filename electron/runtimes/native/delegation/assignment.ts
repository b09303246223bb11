import type { Definition } from '#shared/definitions'
import { unknownModel, type Effort } from '#shared/models'
import type { Chooser } from '#shared/provenance'
import { isSwitchedOn } from '#shared/session-options'
import { TEAM_TOOLS } from '#shared/teams'
import type { Assignment } from '../../native-host'
import type { Conversation } from '../conversation'
import type { LiveSession } from '../live-session'

/** The agent that starts another. */
export interface Parent {
  session: LiveSession
  conversation: Conversation
}

/** What a call asks for. Whatever it leaves open, the definition decides. */
interface AssignmentOptions {
  description: string
  task: string
  model?: string
  effort?: Effort
  background?: boolean
  isolated?: boolean
}

/** The assignment for a subagent of this definition or, with none, for a fork. */
export function assign(
  parent: Parent,
  definition: Definition | null,
  options: AssignmentOptions,
): Assignment {
  const { env, profile } = parent.session
  const model = definition ? childModel(parent, definition, options.model) : undefined
  const effort = options.effort ?? definition?.effort ?? null
  const isAsked = options.background === true || definition?.background === true
  const wantsBackground = isAsked || !definition || isSwitchedOn(env, 'CLAUDE_CODE_FORK_SUBAGENT')
  return {
    kind: definition ? 'subagent' : 'fork',
    definition,
    description: options.description,
    task: options.task,
    model: model?.id ?? null,
    effort,
    choosers: {
      model: model?.by ?? 'parent',
      effort: effort === null ? 'parent' : effort === definition?.effort ? 'definition' : 'call',
    },
    background: !isSwitchedOn(env, 'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS') && wantsBackground,
    isolated: options.isolated === true || definition?.isolation === 'worktree',
    worktreeBase: profile.worktreeBase,
  }
}

/** A teammate takes a definition's prompt, tools and model. It must receive messages, so it is never one-shot. */
export function asTeammate(definition: Definition): Definition {
  return { ...withTeamTools(definition), oneShot: false, skills: [] }
}

export function withTeamTools(definition: Definition): Definition {
  return { ...definition, tools: definition.tools && [...definition.tools, ...TEAM_TOOLS] }
}

/** The id of the model for a new agent, and who chose it. Null is the parent's. */
export function childModel(
  parent: Parent,
  definition: Definition,
  asked?: string,
): { id: string | null; by: Chooser } {
  const forced = parent.session.env.CLAUDE_CODE_SUBAGENT_MODEL?.trim()
  if (forced && !inherits(forced)) return { id: idOf(forced, parent), by: 'env' }
  if (asked && inherits(asked)) return { id: null, by: 'parent' }
  if (asked && asked !== definition.model) return { id: idOf(asked, parent), by: 'call' }
  const defined = knownModelOf(definition, parent)
  return { id: defined, by: defined ? 'definition' : 'parent' }
}

/** An unknown model in a definition has been reported as a problem, and is ignored. */
export function knownModelOf({ model }: Definition, parent: Parent): string | null {
  return model && parent.session.modelId(model) ? idOf(model, parent) : null
}

function inherits(name: string): boolean {
  return name.toLowerCase() === 'inherit'
}

function idOf(name: string, { session, conversation }: Parent): string {
  const { modelId } = conversation.settings
  // An alias of the agent's own family keeps its version.
  const id = modelId.includes(`-${name.toLowerCase()}-`) ? modelId : session.modelId(name)
  if (!id) throw unknownModel(name)
  return id
}
