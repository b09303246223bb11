import type { InsightResults } from '#shared/insights'
import { findAgent } from '../server/lookup'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'
import { Holds } from './holds'
import { Inspector } from './inspector'
import { Marks } from './marks'
import { timelineOf } from './timeline'
import { usageReport } from './usage'

export function insightHandlers(parts: Parts): Handlers<keyof InsightResults> {
  const { store, budgets } = parts
  const marks = new Marks(store)
  const holds = new Holds(store, parts.runs)
  const inspector = new Inspector(parts, marks)
  return {
    'usage.report': (asked) => ({
      ...usageReport(store, asked),
      spending: budgets.spending,
    }),
    'usage.since': ({ at }) => store.insights.costSince(at),
    'sessions.timeline': ({ id }) => timelineOf(parts, marks, holds, findAgent(store, id).sessionId),
    'agents.setup': ({ id }) => inspector.setup(findAgent(store, id)),
    'agents.inspect': ({ id }) => inspector.inspect(findAgent(store, id)),
  }
}
