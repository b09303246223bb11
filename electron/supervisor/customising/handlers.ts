import type { CustomisingResults } from '#shared/customising'
import type { Parts } from '../parts'
import type { Handlers } from '../server/router'

export function customisingHandlers(parts: Parts): Handlers<keyof CustomisingResults> {
  return {}
}
