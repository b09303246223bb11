import type { ReactNode } from 'react'
import type { ItemOf } from '#shared/inbox'
import { coded } from '#shared/language/coded'
import { say } from '../../../ui/language'
import { ConnectButton } from '../../common/ConnectButton'
import { CallInput } from './CallInput'
import { Card } from './Card'

/** For a watched session that waits for something that only its terminal can answer. */
export function TerminalCard({ item }: { item: ItemOf<'terminal'> }): ReactNode {
  const { call } = item.input
  return (
    <Card item={item} title={say(coded('activity.in-terminal'))} error={null}>
      {call && <CallInput agentId={item.agentId} call={call} />}
      <p className="card-reason">{say(item.why)}</p>
      <div className="actions">
        <ConnectButton onlyConnects />
      </div>
    </Card>
  )
}
