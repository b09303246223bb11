import { oneLine } from '#shared/text'
import { findAgent, findAgentThatCan } from '../lookup'
import type { Handlers } from '../router'
import type { Modules } from '../modules'

export function checkpointHandlers({ store, rewinds }: Modules): Handlers<'checkpoints'> {
  const leadOf = (id: string): string => store.sessions.get(findAgent(store, id).sessionId).leadId
  const liveLead = (id: string): ReturnType<typeof findAgent> =>
    findAgentThatCan('message', store, leadOf(id))
  return {
    'checkpoints.list': ({ id }) =>
      store.checkpoints
        .list(findAgent(store, id).sessionId)
        .map((checkpoint) => ({ ...checkpoint, label: oneLine(checkpoint.label, 80) })),
    'checkpoints.preview': ({ id, checkpoint }) => rewinds.preview(liveLead(id).sessionId, checkpoint),
    'checkpoints.diff': ({ id, checkpoint, path }) => rewinds.diff(liveLead(id).sessionId, checkpoint, path),
    'checkpoints.rewind': ({ id, ...request }, { commit }) =>
      rewinds.rewind(liveLead(id).sessionId, request, commit),
    'checkpoints.revertFiles': ({ id, paths, checkpoint }, { commit }) =>
      rewinds.revertFiles(liveLead(id), paths, checkpoint, commit),
    'checkpoints.revertEdit': ({ id, callId }, { commit }) =>
      rewinds.revertEdit(findAgent(store, id), callId, commit),
  }
}
