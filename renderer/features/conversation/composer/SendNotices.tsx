import { GitFork } from 'lucide-react'
import type { ReactNode } from 'react'
import { rich, t } from '../../../ui/language'
import { AgentLink } from '../../sessions/links/AgentLink'
import { CommandError } from '../../settings/setup/CommandError'
import { Button } from '../../../ui/Button'
import type { Message } from './use-message'
import './composer.css'

/** What became of the last attempt to send, where the transcript does not show it. */
export function SendNotices({ message }: { message: Message }): ReactNode {
  const { forkId, unknownCommand, sendAnyway, pending, error } = message
  return (
    <>
      {forkId && (
        <p className="composer-note muted" role="status">
          <GitFork size={13} /> {rich('Fork started: {{agent}}', { agent: <AgentLink id={forkId} /> })}
        </p>
      )}
      {unknownCommand && (
        <p className="composer-note toned" data-tone="warning" role="alert">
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
