import { ShieldQuestionMark } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { supervisor } from '../connection/supervisor'
import { Button } from '../ui/Button'
import { Exact } from '../ui/Code'
import { useDraft } from '../ui/drafts'
import { isSendKey } from '../ui/keys'
import { useAction } from '../ui/use-action'
import { AlwaysAllow } from './AlwaysAllow'
import { ItemCall } from './CallInput'
import { Card } from './Card'
import { promptTitle } from './wording'

export function PromptCard({ item }: { item: Item }): ReactNode {
  const { id, grants } = item
  const { run, pending, error } = useAction()
  const note = useDraft(id)

  const allow = (scope: 'once' | 'session'): void => {
    run(() => supervisor.call('inbox.allow', { id, scope }).then(note.clearSent))
  }
  const deny = (): void => {
    run(() => supervisor.call('inbox.deny', { id, note: note.text.trim() || undefined }).then(note.clearSent))
  }

  return (
    <Card item={item} icon={ShieldQuestionMark} tone="warning" title={promptTitle(item)} error={error}>
      <ItemCall item={item} />
      <p className="card-reason">{item.reason}</p>
      <div className="actions">
        <Button
          variant="primary"
          pending={pending}
          onClick={() => {
            allow('once')
          }}
        >
          Allow once
        </Button>
        {grants.length > 0 && (
          <Button
            pending={pending}
            aria-describedby={`grants-${id}`}
            onClick={() => {
              allow('session')
            }}
          >
            Allow for this session
          </Button>
        )}
        <AlwaysAllow item={item} />
        <div className="card-reply">
          <Button pending={pending} onClick={deny}>
            Deny
          </Button>
          <input
            className="input"
            aria-label="Note for the agent"
            placeholder="with a note (optional)"
            value={note.text}
            onChange={(event) => {
              note.setText(event.target.value)
            }}
            onKeyDown={(event) => {
              if (isSendKey(event) && note.text.trim()) deny()
            }}
          />
        </div>
      </div>
      {grants.length > 0 && (
        <p id={`grants-${id}`} className="card-grants">
          A session grant covers{' '}
          {grants.map((grant) => (
            <code key={grant} className="exact">
              <Exact>{grant}</Exact>
            </code>
          ))}
        </p>
      )}
    </Card>
  )
}
