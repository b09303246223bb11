import { Check, Circle, CircleDot, Lock, X, type LucideIcon } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { isOpen, type TaskChange } from '#shared/teams'
import { supervisor } from '../../../data/supervisor'
import { t } from '../../../ui/language'
import { CommandError } from '../../settings/setup/CommandError'
import { Button } from '../../../ui/Button'
import { Fold } from '../../../ui/Fold'
import { Markdown } from '../../../ui/Markdown'
import { Select } from '../../../ui/Select'
import type { Tone } from '../../../ui/tone'
import { useAction } from '../../../ui/use-action'
import type { Column, PlacedTask } from './board'
import { DeleteTaskDialog } from './DeleteTaskDialog'
import { ownerChoices } from './members'

const LOOKS: Record<Column, { Icon: LucideIcon; tone: Tone }> = {
  'In progress': { Icon: CircleDot, tone: 'info' },
  Ready: { Icon: Circle, tone: 'neutral' },
  Blocked: { Icon: Lock, tone: 'warning' },
  Completed: { Icon: Check, tone: 'success' },
}

interface Props extends PlacedTask {
  sessionId: SessionId
  members: readonly Agent[]
}

export function TaskRow(props: Props): ReactNode {
  const { task, column, blockers } = props
  const { Icon, tone } = LOOKS[column]
  const blockedBy = blockers.length > 0 && `#${blockers.join(', #')}`
  return (
    <Fold
      summary={
        <>
          <span className="state-icon" data-tone={tone} role="img" aria-label={t(column)}>
            <Icon size={13} strokeWidth={2.2} />
          </span>
          <span className="muted numeric">#{task.id}</span>
          <span className="team-fill truncate">{task.subject}</span>
          {blockedBy && (
            <span className="team-aside truncate muted">{t('after {{tasks}}', { tasks: blockedBy })}</span>
          )}
          {task.owner && <span className="team-aside badge truncate">{task.owner}</span>}
        </>
      }
    >
      {task.description && <Markdown>{task.description}</Markdown>}
      <TaskActions {...props} />
    </Fold>
  )
}

function TaskActions({ task, blockers, sessionId, members }: Props): ReactNode {
  const { run, pending, error } = useAction()
  // A new owner starts work at once, so moving through the choices must not assign anyone.
  const [chosen, setChosen] = useState<string>()
  const [isDeleting, setIsDeleting] = useState(false)
  const owner = task.owner ?? ''
  const update = (change: Omit<TaskChange, 'taskId'>) => () => {
    run(async () => {
      await supervisor.call('team.updateTask', { id: sessionId, taskId: task.id, ...change })
      setChosen(undefined)
    })
  }

  return (
    <>
      {blockers.length > 0 && (
        <div className="actions task-actions">
          <span className="muted">{t('Blocked by')}</span>
          {blockers.map((id) => (
            <Button
              key={id}
              small
              icon={X}
              label={t('Stop waiting for #{{id}}', { id })}
              pending={pending}
              onClick={update({ removeBlockedBy: [id] })}
            >
              #{id}
            </Button>
          ))}
        </div>
      )}
      <div className="actions task-actions">
        {isOpen(task) && (
          <>
            <Select
              aria-label={t('Owner')}
              value={chosen ?? owner}
              choices={ownerChoices(members)}
              onChange={setChosen}
            />
            <Button
              small
              disabled={(chosen ?? owner) === owner}
              pending={pending}
              onClick={update({ owner: chosen })}
            >
              {t('Reassign')}
            </Button>
            <Button small pending={pending} onClick={update({ status: 'completed' })}>
              {t('Complete')}
            </Button>
          </>
        )}
        <Button
          small
          pending={pending}
          onClick={() => {
            setIsDeleting(true)
          }}
        >
          {t('Delete')}
        </Button>
      </div>
      <CommandError error={error} />
      {isDeleting && (
        <DeleteTaskDialog
          sessionId={sessionId}
          task={task}
          onClose={() => {
            setIsDeleting(false)
          }}
        />
      )}
    </>
  )
}
