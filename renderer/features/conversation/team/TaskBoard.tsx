import { Check, Circle, CircleDot, Lock, Plus, X, type LucideIcon } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { isOpen, type Task, type TaskChange } from '#shared/teams'
import { Button } from '../../../ui/Button'
import { ConfirmDialog } from '../../../ui/Dialog'
import { TextInput } from '../../../ui/Field'
import { Fold } from '../../../ui/Fold'
import { useAction } from '../../../ui/hooks'
import type { Tone } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { Markdown } from '../../../ui/Markdown'
import { Select } from '../../../ui/Select'
import { supervisor } from '../../../data/supervisor'
import { CommandError } from '../../common/CommandError'
import { layOutBoard, ownerChoices, type Column, type PlacedTask } from './board'
import { NewTaskDialog } from './NewTaskDialog'

const TASKS_AT_A_GLANCE = 10

interface TaskBoardProps {
  sessionId: SessionId
  tasks: readonly Task[]
  members: readonly Agent[]
}

export function TaskBoard({ sessionId, tasks, members }: TaskBoardProps): ReactNode {
  const [filter, setFilter] = useState('')
  const [isAdding, setIsAdding] = useState(false)
  const columns = useMemo(() => layOutBoard(tasks, filter), [tasks, filter])
  const completed = tasks.filter((task) => !isOpen(task)).length

  return (
    <section className="team-tasks pane" aria-label={t('Tasks')}>
      <header className="row">
        <h3 className="caption">{t('Tasks')}</h3>
        <span className="fill muted numeric">
          {tasks.length > 0 && t('{{done}} of {{total}}', { done: completed, total: tasks.length })}
        </span>
        {(tasks.length > TASKS_AT_A_GLANCE || filter) && (
          <TextInput
            className="input team-filter"
            type="search"
            aria-label={t('Filter tasks')}
            placeholder={t('Filter')}
            value={filter}
            onChange={setFilter}
          />
        )}
        <Button small icon={Plus} onClick={() => setIsAdding(true)}>
          {t('Add task')}
        </Button>
      </header>
      <div className="team-scroller">
        {/* One flat list, so that an unfolded task stays so when it changes column. */}
        {columns.flatMap(([column, placed]) => [
          <h4 key={column} className="caption">
            {t(column)} <span className="numeric">{placed.length}</span>
          </h4>,
          ...placed.map((each) => (
            <TaskRow key={each.task.id} {...each} sessionId={sessionId} members={members} />
          )),
        ])}
        {columns.length === 0 && (
          <p className="muted">{tasks.length > 0 ? t('No task matches.') : t('No tasks yet.')}</p>
        )}
      </div>
      {isAdding && (
        <NewTaskDialog
          sessionId={sessionId}
          tasks={tasks}
          members={members}
          onClose={() => setIsAdding(false)}
        />
      )}
    </section>
  )
}

const LOOKS: Record<Column, { Icon: LucideIcon; tone: Tone }> = {
  'In progress': { Icon: CircleDot, tone: 'info' },
  Ready: { Icon: Circle, tone: 'neutral' },
  Blocked: { Icon: Lock, tone: 'warning' },
  Completed: { Icon: Check, tone: 'success' },
}

interface TaskRowProps extends PlacedTask {
  sessionId: SessionId
  members: readonly Agent[]
}

function TaskRow(props: TaskRowProps): ReactNode {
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
          <span className="fill truncate">{task.subject}</span>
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

function TaskActions({ task, blockers, sessionId, members }: TaskRowProps): ReactNode {
  const { run, pending, error } = useAction()
  // A new owner starts work at once, so moving through the choices must not assign anyone.
  const [chosen, setChosen] = useState<string>()
  const [isDeleting, setIsDeleting] = useState(false)
  const owner = task.owner ?? ''
  const change = async (fields: Omit<TaskChange, 'taskId'>): Promise<void> => {
    await supervisor.call('team.updateTask', { id: sessionId, taskId: task.id, ...fields })
    setChosen(undefined)
  }
  const update = (fields: Omit<TaskChange, 'taskId'>) => () => run(() => change(fields))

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
        <Button small pending={pending} onClick={() => setIsDeleting(true)}>
          {t('Delete')}
        </Button>
      </div>
      <CommandError error={error} />
      {isDeleting && (
        <ConfirmDialog
          title={t('Delete task #{{id}}?', { id: task.id })}
          confirmation={t('Delete task')}
          action={() => change({ status: 'deleted' })}
          onClose={() => setIsDeleting(false)}
        >
          <p>{task.subject}</p>
          <p className="muted">
            {t('This cannot be undone.')}{' '}
            {isOpen(task) && t('Tasks that wait only for this one can then start.')}
          </p>
        </ConfirmDialog>
      )}
    </>
  )
}
