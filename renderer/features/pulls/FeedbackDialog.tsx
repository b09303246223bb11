import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { feedbackMessage, type Feedback } from '#shared/pulls'
import { Exact, ExactBlock } from '../../ui/Code'
import { FormDialog } from '../../ui/Dialog'
import { Loading } from '../../ui/EmptyState'
import { Checkbox, ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { t } from '../../ui/language'
import { recipientFor } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { CommandError } from '../common/CommandError'

interface Props {
  agentId: AgentId
  number: number
  onClose: () => void
}

/** Anyone may have written this text, so the agent gets only what is shown and ticked here. */
export function FeedbackDialog({ agentId, number, onClose }: Props): ReactNode {
  const { result: feedback, fault } = useQuery('pulls.feedback', { id: agentId })
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map())
  const { run, pending, error } = useAction()
  const keyOf = ({ source, text }: Feedback): string => `${source}\n${text}`
  const isChosen = (each: Feedback): boolean => choices.get(keyOf(each)) ?? !each.isFromOutsider
  const chosen = feedback?.filter(isChosen) ?? []

  const send = async (): Promise<void> => {
    const id = recipientFor(useOverview.getState(), agentId)
    await supervisor.call('agents.send', { id, text: feedbackMessage(number, chosen) })
    onClose()
  }

  return (
    <FormDialog
      wide
      title={t('Feedback on pull request #{{number}}', { number })}
      submitLabel={t('Send to agent')}
      disabled={chosen.length === 0}
      pending={pending}
      onSubmit={() => run(send)}
      onClose={onClose}
    >
      {!feedback && !fault && <Loading>{t('Asking git and GitHub…')}</Loading>}
      {feedback && (
        <p className="muted">
          {t(
            feedback.length > 0
              ? 'Others wrote this. Read it first: what is ticked goes to the agent as quoted text.'
              : 'No check fails, and no comment is open.',
          )}
        </p>
      )}
      {feedback?.map((each, index) => (
        <div key={index} className="stack">
          <Checkbox
            checked={isChosen(each)}
            onChange={(isChecked) => setChoices(new Map(choices).set(keyOf(each), isChecked))}
          >
            <strong className="verbatim">
              <Exact>{each.source}</Exact>
            </strong>
            {each.kind === 'check' && <span className="badge">{t('failing check')}</span>}
            {each.isFromOutsider && <span className="badge">{t('not a collaborator')}</span>}
          </Checkbox>
          {each.text && <ExactBlock>{each.text}</ExactBlock>}
        </div>
      ))}
      <ErrorText>{fault}</ErrorText>
      <CommandError error={error} />
    </FormDialog>
  )
}
