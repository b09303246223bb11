import type { Item, ItemStatus } from '#shared/inbox'
import type { DenialCause } from '#shared/permissions'
import { oneLine } from '#shared/text'
import { callLabel, callSubject } from '#shared/tool-calls'

const REQUESTS = new Map([
  ['Bash', { verb: 'run', object: 'a command' }],
  ['Edit', { verb: 'edit', object: 'a file' }],
  ['Write', { verb: 'write', object: 'a file' }],
  ['Read', { verb: 'read', object: 'a file' }],
  ['WebFetch', { verb: 'fetch', object: 'a page' }],
])

/** An open item in a few words, such as "Asks to run git push". */
export function headline(item: Item, folder: string | undefined): string {
  const call = { name: item.tool, input: item.input }
  switch (item.kind) {
    case 'permission':
      return `Asks to ${REQUESTS.get(item.tool)?.verb ?? `use ${item.tool}`} ${oneLine(callSubject(call, folder), 120)}`.trim()
    case 'denial':
      return `Denied: ${callLabel(call, folder)}`
    case 'question':
      return item.callId ? 'Has a question' : 'Idle, with tasks open'
    case 'plan':
      return 'Has a plan to review'
    case 'budget':
      return 'Reached a limit'
  }
}

export function promptTitle({ tool }: Item): string {
  const request = REQUESTS.get(tool)
  return request ? `Asks to ${request.verb} ${request.object}` : `Asks to use ${tool}`
}

export const DENIAL_TITLES: Record<DenialCause, string> = {
  background: 'Denied automatically',
  rule: 'Denied by a rule',
  hook: 'Denied by a hook',
  classifier: 'Denied by the classifier',
  mode: 'Denied by the permission mode',
  user: 'Denied by you',
}

export const OUTCOMES: Record<Exclude<ItemStatus, 'open'>, string> = {
  allowed: 'Allowed',
  answered: 'Answered',
  refused: 'Declined',
  dismissed: 'Dismissed',
  retried: 'Retried in the foreground',
  cancelled: 'Cancelled before anyone answered',
}
