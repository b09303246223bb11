import { ClipboardList } from 'lucide-react'
import type { ReactNode, SubmitEvent } from 'react'
import type { Item } from '#shared/inbox'
import { supervisor } from '../connection/supervisor'
import { Button } from '../ui/Button'
import { useDraft } from '../ui/drafts'
import { Markdown } from '../ui/Markdown'
import { useAction } from '../ui/use-action'
import { Card } from './Card'
import { Outcome } from './Outcome'

export function PlanCard({ item }: { item: Item }): ReactNode {
  const { id } = item
  const { run, pending, error } = useAction()
  const changes = useDraft(id)

  const approve = (): void => {
    run(() => supervisor.call('inbox.allow', { id }).then(changes.clearSent))
  }
  const askForChanges = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => supervisor.call('inbox.answer', { id, answers: [changes.text] }).then(changes.clearSent))
  }

  return (
    <Card item={item} icon={ClipboardList} tone="warning" title="A plan to review" error={error}>
      <div className="card-plan">
        <Markdown>{item.input.plan as string}</Markdown>
      </div>
      <Outcome item={item} />
      {item.status === 'open' && (
        <div className="actions">
          <Button variant="primary" pending={pending} onClick={approve}>
            Approve plan
          </Button>
          <form className="card-reply" onSubmit={askForChanges}>
            <input
              className="input"
              aria-label="What should change"
              placeholder="Or say what should change"
              value={changes.text}
              onChange={(event) => {
                changes.setText(event.target.value)
              }}
            />
            <Button type="submit" pending={pending} disabled={!changes.text.trim()}>
              Ask for changes
            </Button>
          </form>
        </div>
      )}
    </Card>
  )
}
