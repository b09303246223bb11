import type { Definition } from '#shared/definitions'
import { resolveModel, type Effort } from '#shared/models'
import { isSwitchedOn } from '#shared/session-options'
import { TEAM_TOOLS } from '#shared/teams'
import type { Assignment } from '../host'
import type { Session } from '../session'

/** What a call asks for. Whatever it leaves open, the definition decides. */
interface Wishes {
  description: string
  task: string
  model?: string
  effort?: Effort
  background?: boolean
  isolated?: boolean
}

/** An unknown model in a definition has been reported as a problem, and the parent's stands in. */
export function knownModelOf(definition: Definition | null, { facts, env }: Session): string | null {
  return definition?.model && resolveModel(definition.model, facts.models, env) ? definition.model : null
}

/** A subagent of this definition or, with none, a fork. */
export function assign(session: Session, definition: Definition | null, wishes: Wishes): Assignment {
  const forced = session.env.CLAUDE_CODE_SUBAGENT_MODEL?.trim()
  const model =
    (forced && forced !== 'inherit' ? forced : undefined) ?? wishes.model ?? knownModelOf(definition, session)
  const wantsBackground = [
    isSwitchedOn(session.env, 'CLAUDE_CODE_FORK_SUBAGENT'),
    wishes.background,
    definition?.background,
    !definition,
  ]
  return {
    kind: definition ? 'subagent' : 'fork',
    definition,
    description: wishes.description,
    task: wishes.task,
    model: !definition || model?.toLowerCase() === 'inherit' ? null : model,
    effort: wishes.effort ?? definition?.effort ?? null,
    background:
      !isSwitchedOn(session.env, 'CLAUDE_CODE_DISABLE_BACKGROUND_TASKS') && wantsBackground.includes(true),
    isolated: wishes.isolated === true || definition?.isolation === 'worktree',
    worktreeBase: session.profile.worktreeBase,
  }
}

/** A teammate takes a definition's prompt, tools and model. It must take messages, so it is never one-shot. */
export function asTeammate(definition: Definition): Definition {
  return { ...withTeamTools(definition), oneShot: false, skills: [] }
}

export function withTeamTools(definition: Definition): Definition {
  return { ...definition, tools: definition.tools && [...definition.tools, ...TEAM_TOOLS] }
}
