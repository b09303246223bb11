import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { SessionId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { newTaskSchema, type Task } from '#shared/teams'
import { Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { Field, TextArea, TextInput } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { Select } from '../../../ui/Select'
import { supervisor } from '../../../data/supervisor'
import { CommandError } from '../../common/CommandError'
import { ownerChoices, typedIds } from './board'

interface Props {
  sessionId: SessionId
  tasks: readonly Task[]
  members: readonly Agent[]
  onClose: () => void
}

function subjectFault(subject: string): string | undefined {
  const issue = newTaskSchema.shape.subject.safeParse(subject).error?.issues[0]
  if (issue?.code !== 'too_big') return issue && t('The task needs a subject.')
  return t('A subject takes up to {{count}} characters.', { count: Number(issue.maximum) })
}

export function NewTaskDialog({ sessionId, tasks, members, onClose }: Props): ReactNode {
  const [subject, setSubject] = useState('')
  const [description, setDescription] = useState('')
  const [owner, setOwner] = useState('')
  const [blockers, setBlockers] = useState('')
  const [wasSubmitted, setWasSubmitted] = useState(false)
  const { run, pending, error } = useAction()

  const blockedBy = typedIds(blockers)
  const unknownId = blockedBy.find((id) => !tasks.some((task) => task.id === id))
  const faults = {
    subject: subjectFault(subject),
    blockers: unknownId && t('There is no task #{{id}}.', { id: unknownId }),
  }
  const shownFaults = wasSubmitted ? faults : undefined

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    setWasSubmitted(true)
    if (faults.subject ?? faults.blockers) return
    const task = { subject, description, owner: owner || undefined, blockedBy }
    run(() => supervisor.call('team.addTask', { id: sessionId, ...task }).then(onClose))
  }

  return (
    <Dialog title={t('New task')} onClose={onClose}>
      <form className="dialog-form" noValidate onSubmit={submit}>
        <Field label={t('Subject')} error={shownFaults?.subject}>
          {(control) => <TextInput {...control} data-autofocus value={subject} onChange={setSubject} />}
        </Field>
        <Field label={t('Description')}>
          {(control) => (
            <TextArea
              {...control}
              className="input"
              rows={3}
              placeholder={t('All that its owner needs to know')}
              value={description}
              onChange={setDescription}
            />
          )}
        </Field>
        <div className="new-task-pair">
          <Field label={t('Owner')}>
            {(control) => (
              <Select {...control} value={owner} choices={ownerChoices(members)} onChange={setOwner} />
            )}
          </Field>
          <Field label={t('Blocked by')} error={shownFaults?.blockers}>
            {(control) => (
              <TextInput
                {...control}
                placeholder={t('Task numbers, such as 3, 5')}
                value={blockers}
                onChange={setBlockers}
              />
            )}
          </Field>
        </div>
        <CommandError error={error} />
        <footer className="actions">
          <Button variant="quiet" onClick={onClose}>
            {t('Cancel')}
          </Button>
          <Button type="submit" variant="primary" pending={pending}>
            {t('Add task')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
