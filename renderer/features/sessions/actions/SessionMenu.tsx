import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { t } from '../../../ui/language'
import { Menu } from '../../../ui/Menu'
import { sessionCommands } from './commands'

export function SessionMenu({ session, agentId }: { session: Session; agentId?: AgentId }): ReactNode {
  const items = sessionCommands(session, agentId).map((command) => ({ ...command, label: t(command.phrase) }))
  return <Menu label={t('Session actions')} items={items} />
}
