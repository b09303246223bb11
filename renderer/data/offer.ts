import type { Offer } from '#shared/offer'
import type { Session } from '#shared/sessions'
import { useChanges, useQuery } from './use-query'

const REFRESH_MS = 1000
const NOTHING_YET: Offer = { models: [], modes: [], efforts: [], commands: [], limits: [] }

/** What the session's outside agent offers. Undefined on Treeline's own runtime, which offers everything. */
export function useOffer({ id, capabilities }: Session): Offer | undefined {
  const isOutside = !capabilities.modelRequests
  const revision = useChanges(id, REFRESH_MS)
  const { asked, result } = useQuery('sessions.offer', isOutside ? { id } : null, revision)
  if (!isOutside) return undefined
  return (asked?.id === id ? result : undefined) ?? NOTHING_YET
}
