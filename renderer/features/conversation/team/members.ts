import { isDelegate, type Agent } from '#shared/sessions'
import { LEAD_NAME } from '#shared/teams'
import { t } from '../../../ui/language'
import type { IndexedOverview } from '../../../data/overview/overview'
import { subtree } from '../../../data/overview/queries'
import type { Choice } from '../../../ui/Select'

/** The lead, then its teammates. */
export function membersOf(overview: IndexedOverview, leadId: Agent['id']): Agent[] {
  return subtree(overview, leadId).filter((agent) => !isDelegate(agent))
}

/** What the task list and other agents call it. */
export function handleOf({ kind, name, type }: Agent): string {
  return kind === 'lead' ? LEAD_NAME : (name ?? type)
}

export function ownerChoices(members: readonly Agent[]): Choice<string>[] {
  return [
    { value: '', label: t('No owner') },
    ...members.map(handleOf).map((value) => ({ value, label: value })),
  ]
}
