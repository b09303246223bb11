import { GitFork } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../../../ui/Button'
import { rich, t } from '../../../ui/language'
import { AgentLink } from '../../common/AgentLink'
import { CommandError } from '../../common/CommandError'
import type { Message } from './use-message'

/** The outcome of the last send, where the transcript does not show it. */
export function SendNotices({ message }: { message: Message }): ReactNode {
  const { forkId, unknownCommand, sendAnyway, pending, error } = message
  return (
    <>
      {forkId && (
        <p className="composer-note muted row" role="status">
          <GitFork size={13} /> {rich('Fork started: {{agent}}', { agent: <AgentLink id={forkId} /> })}
        </p>
      )}
      {unknownCommand && (
        <p className="composer-note toned row" data-tone="warning" role="alert">
          <span className="verbatim">
            {t('There is no command or skill {{command}}, so nothing was sent.', { command: unknownCommand })}
          </span>
          <Button small pending={pending} onClick={sendAnyway}>
            {t('Send as a message')}
          </Button>
        </p>
      )}
      <CommandError error={error} />
    </>
  )
}
