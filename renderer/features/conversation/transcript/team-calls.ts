import { taskChangeSchema } from '#shared/teams'
import type { Call } from '#shared/tool-calls'
import { t } from '../../../ui/language'

export interface TeamPhrase {
  action: string
  subject: string
  /** The Markdown that the call carries. */
  body?: string
}

const STATUS_ACTIONS = {
  pending: 'Reopen task #{{id}}',
  in_progress: 'Start task #{{id}}',
  completed: 'Complete task #{{id}}',
  deleted: 'Delete task #{{id}}',
} as const

/** A message or a use of the task list in plain words. Undefined for any other call, or a malformed one. */
export function teamPhrase({ name, input }: Call): TeamPhrase | undefined {
  const text = (key: string): string => (typeof input[key] === 'string' ? input[key] : '')
  const change = taskChangeSchema.safeParse(input).data
  switch (name) {
    case 'SendMessage':
      return {
        action: t('Message to {{name}}', { name: text('to') }),
        subject: text('summary') || text('message'),
        body: text('message'),
      }
    case 'TaskCreate':
      return {
        action: t('Add task'),
        subject: joined(text('subject'), text('owner') && t('for {{owner}}', { owner: text('owner') })),
      }
    case 'TaskUpdate':
      return (
        change && {
          action: t(change.status ? STATUS_ACTIONS[change.status] : 'Update task #{{id}}', {
            id: change.taskId,
          }),
          subject: joined(
            change.subject,
            change.owner === '' ? t('no owner') : change.owner && t('for {{owner}}', { owner: change.owner }),
            listed('blocked by {{tasks}}', change.addBlockedBy),
            listed('blocks {{tasks}}', change.addBlocks),
          ),
        }
      )
    case 'TaskGet':
      return change && { action: t('Read task #{{id}}', { id: change.taskId }), subject: '' }
    case 'TaskList':
      return { action: t('List tasks'), subject: '' }
    default:
      return undefined
  }
}

function listed(relation: 'blocked by {{tasks}}' | 'blocks {{tasks}}', ids: readonly string[] = []): string {
  return ids.length > 0 ? t(relation, { tasks: `#${ids.join(', #')}` }) : ''
}

function joined(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(' · ')
}
