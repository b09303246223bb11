import type { AgentId, SessionId } from '#shared/ids'
import { readAttempts } from '../inbox/attempts'
import { Contexts } from '../insights/contexts'
import { Outlines } from '../insights/outlines'
import { timelineOf, type Present } from '../insights/timeline'
import { usageReport, type Period } from '../insights/usage'
import type { Store } from '../store/store'

export type Queries = ReturnType<typeof queriesOf>

/** The reads whose work grows with a session or with the database. Each gives little back. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- the type is made from it
export function queriesOf(store: Store) {
  const outlines = new Outlines(store)
  const contexts = new Contexts(store, outlines)
  return {
    timeline: (present: Present) => timelineOf(store, outlines, present),
    inspect: (id: AgentId) => contexts.inspect(store.agents.get(id)),
    segment: (id: AgentId) => contexts.segmentOf(store.agents.get(id)),
    usage: (period: Period) => usageReport(store, period),
    attempts: (id: AgentId) => readAttempts(store, id),
    deeds: (id: SessionId, since: number) => store.checkpoints.deeds(id, since),
    edit: (id: AgentId, callId: string) => store.checkpoints.edit(id, callId),
    typedByUser: (id: AgentId, limit: number) => store.transcripts.typedByUser(id, limit),
    exportedLines: (id: SessionId) => store.imports.exportedLines(id),
  }
}
