import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { callSubject, type Call } from '#shared/tool-calls'
import { folderOf } from '../overview/queries'
import { useOverview } from '../overview/store'
import { Exact, ExactBlock } from '../ui/Code'
import { Diff } from '../ui/Diff'

interface Props {
  agentId: AgentId
  call: Call
  diff?: string | null
}

/** All that a call does: its diff, or its command and every other argument. */
export function CallInput({ agentId, call, diff }: Props): ReactNode {
  const folder = useOverview((overview) => folderOf(overview, agentId))
  if (diff) return <Diff diff={diff} path={callSubject(call, folder)} />

  const { command, description, ...rest } = call.input
  const isCommand = call.name === 'Bash' && typeof command === 'string'
  const entries = Object.entries(isCommand ? rest : call.input)
  return (
    <>
      {isCommand && typeof description === 'string' && <p className="muted">{description}</p>}
      {isCommand && <ExactBlock>{command}</ExactBlock>}
      {entries.length > 0 && (
        <dl className={isCommand ? 'arguments' : 'arguments code-block mono'}>
          {entries.map(([name, value]) => (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd className="verbatim">
                <Exact>{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</Exact>
              </dd>
            </div>
          ))}
        </dl>
      )}
    </>
  )
}

export function ItemCall({ item }: { item: Item }): ReactNode {
  return <CallInput agentId={item.agentId} call={{ name: item.tool, input: item.input }} diff={item.diff} />
}
