import type { AgentSetup } from '#shared/insights'
import type { PermissionMode } from '#shared/permissions'
import type { Chooser, Chosen, SegmentOrigins } from '#shared/provenance'
import { effectiveMode } from '../agents/permission-state'
import type { Reports } from '../reports/reports'
import type { Budgets } from '../spending/budgets'
import { needsEstimate, type Ledger } from '../spending/ledger'
import type { AgentRecord } from '../store/agents'
import type { Choosers } from '../store/insights'
import type { Store } from '../store/store'
import { BYTES_PER_TOKEN } from './contexts'

interface Dependencies {
  store: Store
  ledger: Ledger
  budgets: Budgets
  reports: Reports
}

type Choices = Pick<AgentSetup, 'model' | 'effort' | 'mode'>

/** Reports an agent's setup from what was stored at the time, never from today's files. */
export class Inspector {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  async setup(agent: AgentRecord): Promise<AgentSetup> {
    const { store, ledger, budgets, reports } = this.#deps
    const { id, sessionId } = agent
    const segment = await reports.ofSession(sessionId, 'segment', id)
    const { definition } = store.agents.brief(id)
    const delegates = store.agents.subtree(id).filter(({ parentId }) => parentId)
    return {
      ...choicesOf(store, agent, segment?.origins?.lead),
      definition: definition && { name: definition.name, scope: definition.scope, path: definition.path },
      toolNames: segment?.tools.map(({ name }) => name) ?? null,
      budget:
        !store.sessions.get(sessionId).capabilities.stop || !budgets.covers(sessionId)
          ? null
          : {
              spentUsd: ledger.spentBy(sessionId),
              limitUsd: budgets.budgetOf(sessionId),
              isEstimate: needsEstimate(store.spending.ofSession(sessionId)),
            },
      keptOutTokens: delegates.reduce((sum, delegate) => sum + this.#keptOutBy(delegate), 0),
    }
  }

  /** A fork's first prompt is its parent's context, so none of that was kept out. */
  #keptOutBy({ id, kind, contextTokens, result }: AgentRecord): number {
    const inherited = kind === 'fork' ? this.#deps.store.insights.firstPromptTokens(id) : 0
    const report = Math.ceil(Buffer.byteLength(result ?? '') / BYTES_PER_TOKEN)
    return Math.max(0, contextTokens - inherited - report)
  }
}

/** An agent's model, effort and mode as they are now, each with who chose it. */
function choicesOf(store: Store, agent: AgentRecord, lead: SegmentOrigins['lead']): Choices {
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
