import type { AgentSetup } from '#shared/insights'
import type { PermissionMode } from '#shared/permissions'
import type { Chooser, Chosen, SegmentOrigins } from '#shared/provenance'
import type { AgentRecord } from '../store/agents'
import type { Choosers } from '../store/insights'
import type { Store } from '../store/store'
import { effectiveMode } from '../agents/permission-state'

type Choices = Pick<AgentSetup, 'model' | 'effort' | 'mode'>

/** An agent's model, effort and mode as they are now, each with who chose it. */
export function choicesOf(store: Store, agent: AgentRecord, lead: SegmentOrigins['lead']): Choices {
  const { model, effort } = agent
  if (!store.sessions.get(agent.sessionId).capabilities.configure) {
    return { model: { value: model, by: null }, effort: { value: effort, by: null }, mode: null }
  }
  const mode = modeOf(store.agents.lineage(agent.id))
  if (agent.kind === 'lead') {
    // Nobody but the user changes a lead's model or effort, though a plan or a handoff may change its mode.
    const since = <Value>(value: Value, start: Chosen<Value> | undefined, later: Chooser): Chosen<Value> => ({
      value,
      by: start ? (start.value === value ? start.by : later) : null,
    })
    return {
      model: since(model, lead?.model, 'user'),
      effort: since(effort, lead?.effort, 'user'),
      mode: since(mode.value, lead?.mode, 'session'),
    }
  }
  const choosers = childChoosers(store, agent)
  return { model: { value: model, by: choosers.model }, effort: { value: effort, by: choosers.effort }, mode }
}

function childChoosers(store: Store, agent: AgentRecord): Choosers {
  const { definition, beforeHandoffs } = store.agents.brief(agent.id)
  const atStart = startingChoosers(store, agent)
  return {
    model: beforeHandoffs && beforeHandoffs.model !== agent.model ? 'definition' : atStart.model,
    effort: beforeHandoffs && definition?.effort ? 'definition' : atStart.effort,
  }
}

function startingChoosers(store: Store, { id, kind, retryOf }: AgentRecord): Choosers {
  if (retryOf) return startingChoosers(store, store.agents.get(retryOf))
  const recorded = store.insights.choosers(id)
  if (recorded) return recorded
  // No call started it: the user forked it, or put it on a new session's team.
  if (kind === 'fork') return { model: 'parent', effort: 'parent' }
  return { model: 'session', effort: 'session' }
}

function modeOf(lineage: AgentRecord[]): Chosen<PermissionMode> {
  const value = effectiveMode(lineage)
  const own = lineage[0]?.permissionMode
  if (value === own) return { value, by: 'definition' }
  const isRetry = value === 'default' && (own ?? effectiveMode(lineage.slice(1))) === 'dontAsk'
  return { value, by: isRetry ? 'retry' : own ? 'override' : 'parent' }
}
