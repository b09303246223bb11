import { useId, type ReactNode } from 'react'
import { isFromTerminal } from '#shared/terminals'
import { useDraft } from '../../../ui/drafts'
import { TextInput } from '../../../ui/Field'
import { isSendKey } from '../../../ui/keys'
import { rich, say, t } from '../../../ui/language'
import type { Items } from './groups'
import { AlwaysAllow } from './AlwaysAllow'
import { ItemCalls, Rules } from './CallInput'
import { Card, CardButton } from './Card'
import { allowEach, denyEach } from './commands'
import { Placement, RunInSandbox } from './sandbox'
import { useCardAction } from './use-card-action'
import { promptTitle } from './wording'

export function PromptCard({ items }: { items: Items }): ReactNode {
  const [item] = items
  const { run, pending, error } = useCardAction(items)
  const note = useDraft(item.id)
  const grantsId = useId()
  const count = items.length
  const sessions = new Set(items.map(({ sessionId }) => sessionId)).size

  const allow = (how: 'once' | 'session' | 'sandboxed'): void => {
    run(() => allowEach(items, how, note.text).then(note.clearSent))
  }
  const deny = (): void => {
    run(() => denyEach(items, note.text).then(note.clearSent))
  }

  return (
    <Card item={item} title={promptTitle(item)} error={error}>
      <ItemCalls items={items} />
      {!isFromTerminal(item) && <p className="card-reason">{say(item.why)}</p>}
      <Placement item={item} />
      {item.grants.length > 0 && (
        <p id={grantsId} className="muted small">
          {rich('A session grant covers {{rules}}', { rules: <Rules rules={item.grants} /> })}
        </p>
      )}
      <div className="actions">
        <CardButton letter="A" variant="primary" pending={pending} onClick={() => allow('once')}>
          {count > 1 ? t('Allow all {{count}} once', { count }) : t('Allow once')}
        </CardButton>
        <RunInSandbox item={item} pending={pending} onClick={() => allow('sandboxed')} />
        {item.grants.length > 0 && (
          <CardButton
            letter="S"
            pending={pending}
            aria-describedby={grantsId}
            onClick={() => allow('session')}
          >
            {sessions > 1
              ? t('Allow for these {{count}} sessions', { count: sessions })
              : t('Allow for this session')}
          </CardButton>
        )}
        <AlwaysAllow items={items} pending={pending} />
        <div className="card-reply row">
          <CardButton letter="D" pending={pending} onClick={deny}>
            {count > 1 ? t('Deny all {{count}}', { count }) : t('Deny')}
          </CardButton>
          <TextInput
            aria-label={t('Note for the agent')}
            placeholder={
              isFromTerminal(item)
                ? t('Say why, or what to do instead. Enter denies')
                : t('A note goes with any answer. Enter denies')
            }
            value={note.text}
            onChange={note.setText}
            onKeyDown={(event) => {
              if (isSendKey(event) && note.text.trim()) deny()
            }}
          />
        </div>
      </div>
    </Card>
  )
}
