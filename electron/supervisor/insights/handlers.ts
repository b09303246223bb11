import type { InsightResults } from '#shared/insights'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'

export function insightHandlers(parts: Parts): Handlers<keyof InsightResults> {
  return {}
}
