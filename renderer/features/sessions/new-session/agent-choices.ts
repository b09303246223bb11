import type { Definition } from '#shared/definitions'
import type { Choice } from '../../../ui/Select'

/** A choice made for another folder stays visible, since it would still be sent. */
export function agentChoices(definitions: readonly Definition[], chosen: string): Choice<string>[] {
  const names = new Set([...definitions.map(({ name }) => name), ...(chosen ? [chosen] : [])])
  return [...names].map((value) => ({ value, label: value }))
}
