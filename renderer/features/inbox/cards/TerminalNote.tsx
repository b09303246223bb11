import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { handBackAt } from '#shared/terminals'
import { supervisor } from '../../../data/supervisor'
import { Button } from '../../../ui/Button'
import { formatDuration } from '../../../ui/format'
import { useNow } from '../../../ui/hooks'
import { say, t } from '../../../ui/language'
import { CommandError } from '../../common/CommandError'
import { useCardAction } from './use-card-action'

/** Says where else a terminal session's prompt can be answered, and hands back one that the terminal lacks. */
export function TerminalNote({ item }: { item: Item }): ReactNode {
  const deadline = handBackAt(item)
  const now = useNow(deadline === undefined ? null : 1000)
  const { run, pending, error } = useCardAction([item])
  if (deadline === undefined) return <p className="muted small">{say(item.why)}</p>
  return (
    <>
      <div className="row">
        <Button
          pending={pending}
          onClick={() => run(() => supervisor.call('terminals.handBack', { id: item.id }))}
        >
          {t('Answer in the terminal')}
        </Button>
        <p className="muted small">
          {t('The terminal does not show this yet. It goes back there in {{time}}.', {
            time: formatDuration(Math.max(0, deadline - now)),
          })}
        </p>
      </div>
      <CommandError error={error} />
    </>
  )
}
