import { useState, type ReactNode } from 'react'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { Agent } from '#shared/sessions'
import { newTaskSchema, type Task } from '#shared/teams'
import { FormDialog } from '../../../ui/Dialog'
import { Field, TextArea, TextField } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { say, t } from '../../../ui/language'
import { SelectField } from '../../../ui/Select'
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
    blockers: unknownId && say(coded('task.unknown', { id: unknownId })),
  }
  const shownFaults = wasSubmitted ? faults : undefined

  const submit = (): void => {
    setWasSubmitted(true)
    if (faults.subject ?? faults.blockers) return
    const task = { subject, description, owner: owner || undefined, blockedBy }
    run(() => supervisor.call('team.addTask', { id: sessionId, ...task }).then(onClose))
  }

  return (
    <FormDialog
      title={t('New task')}
      onClose={onClose}
      submitLabel={t('Add task')}
      pending={pending}
      onSubmit={submit}
    >
      <TextField
        label={t('Subject')}
        error={shownFaults?.subject}
        data-autofocus
        value={subject}
        onChange={setSubject}
      />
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
      <div className="field-pairs">
        <SelectField label={t('Owner')} value={owner} choices={ownerChoices(members)} onChange={setOwner} />
        <TextField
          label={t('Blocked by')}
          error={shownFaults?.blockers}
          placeholder={t('Task numbers, such as 3, 5')}
          value={blockers}
          onChange={setBlockers}
        />
      </div>
      <CommandError error={error} />
    </FormDialog>
  )
}
