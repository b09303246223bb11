import type { ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import { isOpen, type Task } from '#shared/teams'
import { supervisor } from '../../../data/supervisor'
import { t } from '../../../ui/language'
import { ConfirmDialog } from '../../../ui/ConfirmDialog'

interface Props {
  sessionId: SessionId
  task: Task
  onClose: () => void
}

export function DeleteTaskDialog({ sessionId, task, onClose }: Props): ReactNode {
  return (
    <ConfirmDialog
      title={t('Delete task #{{id}}?', { id: task.id })}
      confirmation={t('Delete task')}
      action={() => supervisor.call('team.updateTask', { id: sessionId, taskId: task.id, status: 'deleted' })}
      onClose={onClose}
    >
      <p>{task.subject}</p>
      <p className="muted">
        {t('This cannot be undone.')} {isOpen(task) && t('Tasks that wait only for this one can then start.')}
      </p>
    </ConfirmDialog>
  )
}
