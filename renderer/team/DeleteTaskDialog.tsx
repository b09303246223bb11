import type { ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import { isOpen, type Task } from '#shared/teams'
import { supervisor } from '../connection/supervisor'
import { t } from '../language'
import { CommandError } from '../setup/CommandError'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { useAction } from '../ui/use-action'

interface Props {
  sessionId: SessionId
  task: Task
  onClose: () => void
}

export function DeleteTaskDialog({ sessionId, task, onClose }: Props): ReactNode {
  const { run, pending, error } = useAction()
  const remove = (): void => {
    run(() =>
      supervisor.call('team.updateTask', { id: sessionId, taskId: task.id, status: 'deleted' }).then(onClose),
    )
  }

  return (
    <Dialog title={t('Delete task #{{id}}?', { id: task.id })} onClose={onClose}>
      <div className="task-dialog">
        <p>{task.subject}</p>
        <p className="muted">
          {t('This cannot be undone.')}{' '}
          {isOpen(task) && t('Tasks that wait only for this one can then start.')}
        </p>
        <CommandError error={error} />
        <footer className="actions">
          <Button variant="quiet" data-autofocus onClick={onClose}>
            {t('Cancel')}
          </Button>
          <Button variant="primary" pending={pending} onClick={remove}>
            {t('Delete task')}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
