import type { Definition } from '#shared/definitions'
import { resolveModel, type Effort } from '#shared/models'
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

export function assign(session: Session, definition: Definition, wishes: Wishes): Assignment {
  const { env, facts, profile } = session
  const forced = env.CLAUDE_CODE_SUBAGENT_MODEL?.trim()
  // An unknown model in a definition has been reported as a problem, and the parent's stands in.
  const defined =
    definition.model && resolveModel(definition.model, facts.models, env) ? definition.model : null
  const model = (forced && forced !== 'inherit' ? forced : undefined) ?? wishes.model ?? defined
  const wantsBackground = [
    session.isSwitchedOn('CLAUDE_CODE_FORK_SUBAGENT'),
    wishes.background,
    definition.background,
  ]
  return {
    definition,
    description: wishes.description,
    task: wishes.task,
    model: model?.toLowerCase() === 'inherit' ? null : model,
    effort: wishes.effort ?? definition.effort ?? null,
    background:
      !session.isSwitchedOn('CLAUDE_CODE_DISABLE_BACKGROUND_TASKS') && wantsBackground.includes(true),
    isolated: wishes.isolated === true || definition.isolation === 'worktree',
    worktreeBase: profile.worktreeBase,
  }
}
