import type { PermissionMode } from '#shared/permissions'
import type { AgentRecord } from '../store/agents'

/** An agent first, then its ancestors. */
type Lineage = readonly Pick<
  AgentRecord,
  'kind' | 'permissionMode' | 'background' | 'retryOf' | 'outsideId'
>[]

const OVERRIDING_MODES: readonly PermissionMode[] = ['bypassPermissions', 'acceptEdits', 'auto', 'plan']

export function effectiveMode([agent, ...ancestors]: Lineage): PermissionMode {
  if (!agent) return 'default'
  const inherited = effectiveMode(ancestors)
  const mode = OVERRIDING_MODES.includes(inherited) ? inherited : (agent.permissionMode ?? inherited)
  if (!agent.retryOf) return mode
  // A user who retries in the foreground wants to see the prompts.
  if (ancestors.at(-1)?.outsideId) return withPrompts(mode)
  return mode === 'dontAsk' ? 'default' : mode
}

/** For an outside agent, whose own judgement in auto or plan mode would only refuse the call again. */
export function withPrompts(mode: PermissionMode): PermissionMode {
  return mode === 'acceptEdits' || mode === 'bypassPermissions' ? mode : 'default'
}

/**
 * Whether the agent's prompts reach the user: it is in no background agent, or in a retry below one.
 * A fork runs beside its parent, but can ask whenever its parent can.
 */
export function isAttended(lineage: Lineage): boolean {
  return !lineage.find((agent) => (agent.background && agent.kind !== 'fork') || agent.retryOf)?.background
}

/** Whether the agent or one above it is in dontAsk mode, so that nobody is there to answer. A retry ends that. */
export function isUnderDontAsk(lineage: Lineage): boolean {
  const [agent, ...ancestors] = lineage
  if (!agent || agent.retryOf) return false
  return effectiveMode(lineage) === 'dontAsk' || isUnderDontAsk(ancestors)
}
