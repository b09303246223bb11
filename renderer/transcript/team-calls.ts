import { taskChangeSchema } from '#shared/teams'
import type { Call } from '#shared/tool-calls'

export interface Phrase {
  action: string
  subject: string
  /** The Markdown that the call carries. */
  body?: string
}

const STATUS_ACTIONS = {
  pending: 'Reopen task',
  in_progress: 'Start task',
  completed: 'Complete task',
  deleted: 'Delete task',
}

/** A message or a use of the task list in plain words. Undefined for any other call, or a malformed one. */
export function teamPhrase({ name, input }: Call): Phrase | undefined {
  const text = (key: string): string => (typeof input[key] === 'string' ? input[key] : '')
  const change = taskChangeSchema.safeParse(input).data
  switch (name) {
    case 'SendMessage':
      return {
        action: `Message to ${text('to')}`,
        subject: text('summary') || text('message'),
        body: text('message'),
      }
    case 'TaskCreate':
      return {
        action: 'Add task',
        subject: joined(text('subject'), text('owner') && `for ${text('owner')}`),
      }
    case 'TaskUpdate':
      return (
        change && {
          action: `${change.status ? STATUS_ACTIONS[change.status] : 'Update task'} #${change.taskId}`,
          subject: joined(
            change.subject,
            change.owner === '' ? 'no owner' : change.owner && `for ${change.owner}`,
            listed('blocked by', change.addBlockedBy),
            listed('blocks', change.addBlocks),
          ),
        }
      )
    case 'TaskGet':
      return change && { action: `Read task #${change.taskId}`, subject: '' }
    case 'TaskList':
      return { action: 'List tasks', subject: '' }
    default:
      return undefined
  }
}

function listed(relation: string, ids: readonly string[] = []): string {
  return ids.length > 0 ? `${relation} #${ids.join(', #')}` : ''
}

function joined(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join(' · ')
}
