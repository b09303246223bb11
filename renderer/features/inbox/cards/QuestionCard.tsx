import { useId, type ReactNode, type SubmitEvent } from 'react'
import type { Item, ItemOf, Question } from '#shared/inbox'
import { supervisor } from '../../../data/supervisor'
import { Button } from '../../../ui/Button'
import { TextInput } from '../../../ui/Field'
import { changeDraft, draftOf, setDraft, useDraft } from '../../../ui/drafts'
import { t } from '../../../ui/language'
import { Card, CardButton, Outcome } from './Card'
import { answerOf, NO_RESPONSE, pick, type Response } from './answers'
import { useCardAction } from './use-card-action'
import { questionsOf } from './wording'

export function QuestionCard({ item }: { item: ItemOf<'question' | 'idle-team'> }): ReactNode {
  const { id } = item
  const questions = questionsOf(item)
  const { run, pending, error } = useCardAction([item])
  const draft = useDraft(id)
  const responses = draft.text ? (JSON.parse(draft.text) as Response[]) : questions.map(() => NO_RESPONSE)
  const answers = questions.map((question, index) => answerOf(question, responses[index] ?? NO_RESPONSE))

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => supervisor.call('inbox.answer', { id, answers }).then(draft.clearSent))
  }

  return (
    <Card
      item={item}
      title={questions.length > 1 ? t('Questions for you') : t('A question for you')}
      error={error}
    >
      {item.status === 'open' ? (
        <form className="questions stack" onSubmit={submit}>
          {questions.map((question, index) => (
            <QuestionFields
              key={index}
              question={question}
              response={responses[index] ?? NO_RESPONSE}
              onChange={(response) => {
                const next = responses.with(index, response)
                const isBegun = next.some(({ picked, typed }) => picked.length > 0 || typed !== '')
                draft.setText(isBegun ? JSON.stringify(next) : '')
              }}
            />
          ))}
          <div className="actions">
            <Button type="submit" variant="primary" pending={pending} disabled={answers.includes('')}>
              {t('Answer')}
            </Button>
            <CardButton
              letter="D"
              variant="quiet"
              pending={pending}
              onClick={() => {
                const note = responses.map(({ typed }) => typed).join('\n')
                run(() => supervisor.call('inbox.deny', { id, note }).then(draft.clearSent))
              }}
            >
              {t('Decline to answer')}
            </CardButton>
          </div>
        </form>
      ) : (
        questions.map(({ question }, index) => <p key={index}>{question}</p>)
      )}
      <Outcome item={item} />
    </Card>
  )
}

interface FieldsProps {
  question: Question
  response: Response
  onChange: (response: Response) => void
}

function QuestionFields({ question, response, onChange }: FieldsProps): ReactNode {
  const name = useId()
  const hasPicked = response.picked.length > 0
  return (
    <fieldset className="question stack">
      <legend>
        {question.question} <span className="badge">{question.header}</span>
      </legend>
      {question.options.map(({ label, description }) => (
        <label key={label} className="question-option well">
          <input
            type={question.multiSelect ? 'checkbox' : 'radio'}
            name={name}
            checked={response.picked.includes(label)}
            onChange={() => onChange(pick(question, response, label))}
          />
          <span>
            <strong>{label}</strong> <span className="muted">{description}</span>
          </span>
        </label>
      ))}
      <div className="row">
        <TextInput
          aria-label={t('Your own answer')}
          placeholder={hasPicked ? t('Add a remark…') : t('Something else…')}
          value={response.typed}
          onChange={(typed) => onChange({ ...response, typed })}
        />
        {hasPicked && !question.multiSelect && (
          <Button variant="quiet" small onClick={() => onChange({ ...response, picked: [] })}>
            {t('Clear the choice')}
          </Button>
        )}
      </div>
    </fieldset>
  )
}

/** A stop, a new mode or a new rule can close a card while the user types on it. The text moves to the composer. */
export function keepUnsentWords(): void {
  supervisor.whileConnected((client) =>
    client.on('change', ({ items }) => {
      for (const item of items) if (item.status !== 'open' && !item.reply) moveToComposer(item)
    }),
  )
}

function moveToComposer({ id, kind, agentId }: Item): void {
  const draft = draftOf(id)
  if (draft === '') return
  // First, so that another tab does not add the words again.
  setDraft(id, '')
  const words = kind === 'question' ? (JSON.parse(draft) as Response[]).map(({ typed }) => typed) : [draft]
  changeDraft(agentId, (text) => [text, ...words].filter((part) => part.trim()).join('\n\n'))
}
