import type { Definition } from '#shared/definitions'
import type { Effort } from '#shared/models'
import { isSwitchedOn } from '#shared/session-options'
import { TEAM_TOOLS } from '#shared/teams'
import type { AgentRun } from '../agent-run'
import type { Assignment } from '../host'
import { childModel } from './child-model'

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
