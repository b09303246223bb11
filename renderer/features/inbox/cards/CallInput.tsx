import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { callSubject, type Call } from '#shared/tool-calls'
import { Exact, ExactBlock } from '../../../ui/Code'
import { Diff } from '../../../ui/Diff'
import { t } from '../../../ui/language'
import { folderOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { distinctCalls, type Items } from './groups'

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
              <dt className="muted">{isCommand && name === 'cwd' ? t('Runs in the folder') : name}</dt>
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

/** Every different call that an answer to these items is about. */
export function ItemCalls({ items }: { items: Items }): ReactNode {
  return distinctCalls(items).map(({ id, agentId, tool, input, diff }) => (
    <CallInput key={id} agentId={agentId} call={{ name: tool, input }} diff={diff} />
  ))
}

export function Rules({ rules }: { rules: string[] }): ReactNode {
  return rules.map((rule) => (
    <code key={rule} className="rule exact">
      <Exact>{rule}</Exact>
    </code>
  ))
}
