import { Plus } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { isOpen, type Task } from '#shared/teams'
import { t } from '../../../ui/language'
import { Button } from '../../../ui/Button'
import { TextInput } from '../../../ui/TextInput'
import { layOutBoard } from './board'
import { NewTaskDialog } from './NewTaskDialog'
import { TaskRow } from './TaskRow'

const TASKS_AT_A_GLANCE = 10

interface Props {
  sessionId: SessionId
  tasks: readonly Task[]
  members: readonly Agent[]
}

export function TaskBoard({ sessionId, tasks, members }: Props): ReactNode {
  const [filter, setFilter] = useState('')
  const [isAdding, setIsAdding] = useState(false)
  const columns = useMemo(() => layOutBoard(tasks, filter), [tasks, filter])
  const completed = tasks.filter((task) => !isOpen(task)).length

  return (
    <section className="team-tasks" aria-label={t('Tasks')}>
      <header>
        <h3 className="caption">{t('Tasks')}</h3>
        <span className="team-fill muted numeric">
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
        <Button
          small
          icon={Plus}
          onClick={() => {
            setIsAdding(true)
          }}
        >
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
          onClose={() => {
            setIsAdding(false)
          }}
        />
      )}
    </section>
  )
}
