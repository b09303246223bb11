import type { AgentId } from '#shared/ids'
import { idleTeamQuestion, type Item, type ItemOf, type Question } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import type { Phrase } from '#shared/language/translator'
import type { DenialCause } from '#shared/permissions'
import { oneLine } from '#shared/text'
import { callLabel, callSubject, type Call } from '#shared/tool-calls'
import { say, t } from '../../../ui/language'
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
  switch (item.type) {
    case 'permission':
      return requestHeadline({ name: item.tool, input: item.input }, folder)
    case 'terminal':
      return item.input.call ? requestHeadline(item.input.call, folder) : say(coded('activity.in-terminal'))
    case 'denial':
      return t('Denied: {{call}}', { call: callLabel({ name: item.tool, input: item.input }, folder) })
    case 'question':
      return t('Has a question')
    case 'idle-team':
      return t('Idle, with tasks open')
    case 'plan':
      return t('Has a plan to review')
    case 'limit':
      return t('Reached a limit')
    case 'pause':
      return say(coded(`pause.${item.input.cause}`))
    case 'environment':
      return t('Lacks some of its environment variables')
  }
}

function requestHeadline(call: Call, folder: string | undefined): string {
  const request = REQUESTS.get(call.name)
  return request
    ? t(request.headline, { subject: oneLine(callSubject(call, folder), 120) })
    : t('Asks to use {{tool}}', { tool: callLabel(call, folder) })
}

/** A headline that tells the item apart from others of its type, where no card does. */
export function summaryOf(overview: IndexedOverview, item: Item): string {
  if (item.type === 'limit') return LIMIT_TITLES[item.input.limit]
  const [first] = item.kind === 'question' ? questionsOf(item) : []
  return first ? oneLine(first.question, 120) : headline(item, folderOf(overview, item.agentId))
}

/** An agent's questions are in its own words. The idle team's is Treeline's, so it is translated. */
export function questionsOf(item: ItemOf<'question' | 'idle-team'>): Question[] {
  return item.type === 'question' ? item.input.questions : [idleTeamQuestion(item.why, item.input.tasks, say)]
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

export const LIMIT_TITLES = {
  session: t('Paused at its budget'),
  day: t('Paused at the daily budget'),
  agents: t('Paused at its cap on agents'),
}

export const DENIAL_TITLES: Record<DenialCause, string> = {
  background: t('Denied automatically'),
  rule: t('Denied by a rule'),
  hook: t('Denied by a hook'),
  sandbox: t('Blocked by the sandbox'),
  classifier: t('Denied by the classifier'),
  mode: t('Denied by the permission mode'),
  user: t('Denied by you'),
}
