import { missingVariables, PAUSE_TITLES, pauseOf } from '#shared/faults'
import type { AgentId } from '#shared/ids'
import type { Item, ItemStatus, Question, ReachedLimit } from '#shared/inbox'
import type { Phrase } from '#shared/language/translator'
import type { DenialCause } from '#shared/permissions'
import { oneLine } from '#shared/text'
import { callLabel, callSubject } from '#shared/tool-calls'
import { formatCost } from '#shared/usage'
import { t } from '../../../ui/language'
import type { IndexedOverview } from '../../../data/overview/overview'
import { folderOf, lineage, nameOf } from '../../../data/overview/queries'

const REQUESTS = new Map<string, { title: Phrase; headline: Phrase }>([
  ['Bash', { title: 'Asks to run a command', headline: 'Asks to run {{subject}}' }],
  ['Edit', { title: 'Asks to edit a file', headline: 'Asks to edit {{subject}}' }],
  ['Write', { title: 'Asks to write a file', headline: 'Asks to write {{subject}}' }],
  ['Read', { title: 'Asks to read a file', headline: 'Asks to read {{subject}}' }],
  ['WebFetch', { title: 'Asks to fetch a page', headline: 'Asks to fetch {{subject}}' }],
])

/** An open item in a few words, such as "Asks to run git push". */
export function headline(item: Item, folder: string | undefined): string {
  const call = { name: item.tool, input: item.input }
  switch (item.kind) {
    case 'permission': {
      const request = REQUESTS.get(item.tool)
      return request
        ? t(request.headline, { subject: oneLine(callSubject(call, folder), 120) })
        : t('Asks to use {{tool}}', { tool: callLabel(call, folder) })
    }
    case 'denial':
      return t('Denied: {{call}}', { call: callLabel(call, folder) })
    case 'question':
      return item.callId ? t('Has a question') : t('Idle, with tasks open')
    case 'plan':
      return t('Has a plan to review')
    case 'budget':
      return (pauseOf(item) ?? missingVariables(item)) ? budgetTitle(item) : t('Reached a limit')
  }
}

/** A headline for where the item stands among others of its kind, with no card to tell them apart. */
export function summaryOf(overview: IndexedOverview, item: Item): string {
  if (item.kind === 'budget') return budgetTitle(item)
  const [first] = item.kind === 'question' ? (item.input.questions as Question[]) : []
  return first ? oneLine(first.question, 120) : headline(item, folderOf(overview, item.agentId))
}

/** Such as "Move billing › migrator › test-runner". */
export function placeOf(overview: IndexedOverview, id: AgentId): string {
  return lineage(overview, id)
    .map((agent) => nameOf(overview, agent))
    .join(' › ')
}

/** Siblings of one type have the same place, and only their tasks tell them apart. */
export function taskAndPlaceOf(overview: IndexedOverview, id: AgentId): string {
  const agent = overview.agents.get(id)
  return [agent?.parentId && agent.description, placeOf(overview, id)].filter(Boolean).join(' · ')
}

export function promptTitle({ tool }: Item): string {
  return t(REQUESTS.get(tool)?.title ?? 'Asks to use {{tool}}', { tool })
}

export function budgetTitle({ kind, input }: Item): string {
  const pause = pauseOf({ kind, input })
  if (pause) return t(PAUSE_TITLES[pause.cause])
  if (input.limit === 'environment') return t('Lacks some of its environment variables')
  if (input.limit === 'day') return t('Paused at the daily budget')
  return input.limit === 'agents' ? t('Paused at its cap on agents') : t('Paused at its budget')
}

/** What a limit's card promises, from the figures that an answer grants. */
export function offerOf({ input }: Item): string {
  const { limit, used, cap, allowance } = input as ReachedLimit
  if (limit === 'agents')
    return t(
      'The session has reached its cap on agents, with {{used}}. Allowing lets it start {{allowance}} more.',
      { used, allowance },
    )
  return t(
    limit === 'day'
      ? 'All sessions have spent {{used}} of today’s {{cap}} budget. Allowing lets them all spend {{allowance}} more.'
      : 'The session has spent {{used}} of its {{cap}} budget. Allowing lets it spend {{allowance}} more.',
    { used: formatCost(used), cap: formatCost(cap), allowance: formatCost(allowance) },
  )
}

export const DENIAL_TITLES: Record<DenialCause, string> = {
  background: t('Denied automatically'),
  rule: t('Denied by a rule'),
  hook: t('Denied by a hook'),
  classifier: t('Denied by the classifier'),
  mode: t('Denied by the permission mode'),
  user: t('Denied by you'),
}

export const OUTCOMES: Record<Exclude<ItemStatus, 'open'>, string> = {
  allowed: t('Allowed'),
  answered: t('Answered'),
  refused: t('Declined'),
  dismissed: t('Dismissed'),
  retried: t('Retried in the foreground'),
  cancelled: t('Cancelled before anyone answered'),
}
