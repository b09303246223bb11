import type { Definition } from '#shared/definitions'
import { unknownModelMessage } from '#shared/models'
import type { Chooser } from '#shared/provenance'
import type { AgentRun } from '../agent-run'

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
