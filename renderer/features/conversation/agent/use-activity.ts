import { describeActivity } from '#shared/activity'
import type { Agent } from '#shared/sessions'
import { t } from '../../../ui/language'
import { useNow } from '../../../ui/use-now'

/** What the agent is doing, in the window's language. A wait for the API counts down. */
export function useActivity({ doing }: Pick<Agent, 'doing'>): string {
  useNow(doing.kind === 'backing-off' && doing.at !== null ? 1000 : null)
  return describeActivity(doing, t)
}
