import type { ReactNode, SubmitEvent } from 'react'
import type { ItemOf } from '#shared/inbox'
import { isFromTerminal } from '#shared/terminals'
import { Button } from '../../../ui/Button'
import { useDraft } from '../../../ui/drafts'
import { TextInput } from '../../../ui/Field'
import { MODE_LABELS } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { Markdown } from '../../../ui/Markdown'
import { useAgent } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'
import { Card, CardButton, Outcome } from './Card'
import { useCardAction } from './use-card-action'

export function PlanCard({ item }: { item: ItemOf<'plan'> }): ReactNode {
  const { id } = item
  const { run, pending, error } = useCardAction([item])
  const changes = useDraft(id)
  const mode = useAgent(item.agentId)?.permissionMode ?? 'plan'

  const approve = (): void => {
    run(() => supervisor.call('inbox.allow', { id, note: changes.text }).then(changes.clearSent))
  }
  const askForChanges = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => supervisor.call('inbox.answer', { id, answers: [changes.text] }).then(changes.clearSent))
  }

  return (
    <Card item={item} title={t('A plan to review')} error={error}>
      <div className="card-plan well">
        <Markdown>{item.input.plan}</Markdown>
      </div>
      <Outcome item={item} />
      {item.status === 'open' && mode !== 'plan' && !isFromTerminal(item) && (
        <p className="card-reason">
          {t('The mode is now “{{mode}}”, so the agent is no longer kept to reading, whatever you answer.', {
            mode: MODE_LABELS[mode],
          })}
        </p>
      )}
      {item.status === 'open' && (
        <div className="actions">
          <CardButton letter="A" variant="primary" pending={pending} onClick={approve}>
            {t('Approve plan')}
          </CardButton>
          <form className="card-reply row" onSubmit={askForChanges}>
            <TextInput
              aria-label={t('What should change')}
              placeholder={
                isFromTerminal(item) ? t('What should change') : t('A remark, or what should change')
              }
              value={changes.text}
              onChange={changes.setText}
            />
            <Button type="submit" pending={pending} disabled={!changes.text.trim()}>
              {t('Ask for changes')}
            </Button>
          </form>
        </div>
      )}
    </Card>
  )
}
