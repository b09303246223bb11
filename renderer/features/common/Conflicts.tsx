import { Check, GitCompareArrows } from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import { filesOf, sideOf, warningOf, type Conflict } from '#shared/conflicts'
import type { AgentId } from '#shared/ids'
import { word } from '#shared/language/coded'
import type { Agent } from '#shared/sessions'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { CopyButton } from '../../ui/Copy'
import { useAction } from '../../ui/hooks'
import { rich, say, sayError, t } from '../../ui/language'
import type { IndexedOverview } from '../../data/overview/overview'
import { nameOf, subtree } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { AgentLink } from './AgentLink'

const SHOWN_FILES = 4

function otherName(overview: IndexedOverview, { other, branch }: Conflict): string {
  const agent = other && overview.agents.get(other.agentId)
  return agent ? nameOf(overview, agent) : branch
}

/** On a row: whom the worktrees that it stands for conflict with, and where. */
export function ConflictMark({ conflicts }: { conflicts: Conflict[] | undefined }): ReactNode {
  const names = useOverview(
    useShallow((overview) => (conflicts ?? []).map((each) => otherName(overview, each))),
  )
  if (!conflicts) return null
  const label = conflicts
    .map((conflict, index) =>
      t('Conflicts with {{other}} in {{files}}', {
        other: names[index] ?? '',
        files: say(filesOf(conflict, SHOWN_FILES)),
      }),
    )
    .join('\n')
  const [first, ...more] = new Set(names)
  return (
    <span className="conflict-mark toned row" data-tone="warning" role="img" aria-label={label} title={label}>
      <GitCompareArrows size={12} />
      <span className="truncate">{first}</span>
      {more.length > 0 && <span className="numeric">+{more.length}</span>}
    </span>
  )
}

/** The conflicts of the agent's worktree and of those below it. */
export function ConflictNotice({ agentId }: { agentId: AgentId }): ReactNode {
  const agents = useOverview(
    useShallow((overview) => subtree(overview, agentId).filter((each) => each.conflicts)),
  )
  const tell = useAction()
  if (agents.length === 0) return null

  const conflicts = agents.flatMap((agent) => agent.conflicts ?? [])
  const isTold = conflicts.every(({ told }) => told)
  const told = new Map(conflicts.flatMap((each) => each.told ?? []).map(({ agentId: id, to }) => [id, to]))
  return (
    <div className="conflict-notice">
      <Banner
        tone="warning"
        icon={GitCompareArrows}
        title={t('This work will conflict.')}
        action={
          <Button
            pending={tell.pending}
            disabled={isTold}
            onClick={() => tell.run(() => supervisor.call('conflicts.tell', { id: agentId }))}
          >
            {t('Tell the agents')}
          </Button>
        }
      >
        <ul>
          {agents.flatMap((agent) =>
            agent.conflicts?.map((conflict) => (
              <ConflictLine
                key={agent.id + sideOf(conflict)}
                agent={agent}
                conflict={conflict}
                isBelow={agent.id !== agentId}
              />
            )),
          )}
          {[...told].map(([id, to]) => to && <Told key={id} agentId={id} to={to} />)}
        </ul>
        {tell.error && <p role="alert">{sayError(tell.error)}</p>}
      </Banner>
    </div>
  )
}

interface LineProps {
  agent: Agent
  conflict: Conflict
  isBelow: boolean
}

function ConflictLine({ agent, conflict, isBelow }: LineProps): ReactNode {
  const values = {
    agent: <AgentLink id={agent.id} />,
    other: conflict.other ? <AgentLink id={conflict.other.agentId} /> : <code>{conflict.branch}</code>,
    files: <span title={conflict.paths.join('\n')}>{say(filesOf(conflict, SHOWN_FILES))}</span>,
  }
  return (
    <li>
      {isBelow
        ? rich('{{agent}} with {{other}} in {{files}}', values)
        : rich('With {{other}} in {{files}}', values)}
      {conflict.told?.map(
        ({ agentId, to }) =>
          !to && (
            <NotTold
              key={agentId}
              agentId={agentId}
              side={agentId === agent.id ? sideOf(conflict) : agent.worktree}
            />
          ),
      )}
    </li>
  )
}

function Told({ agentId, to }: { agentId: AgentId; to: AgentId }): ReactNode {
  const [name = '', recipient = ''] = useOverview(
    useShallow((overview) =>
      [agentId, to].map((id) => overview.agents.get(id)).map((agent) => agent && nameOf(overview, agent)),
    ),
  )
  return (
    <li className="conflict-told muted row">
      <Check size={12} />
      {to === agentId
        ? t('Told {{name}}', { name })
        : t('Told {{recipient}}, since {{name}} takes no messages', { name, recipient })}
    </li>
  )
}

/** `side` picks the conflict among those of the agent. */
function NotTold({ agentId, side }: { agentId: AgentId; side: string | null }): ReactNode {
  const [name, warning] = useOverview(
    useShallow((overview) => {
      const agent = overview.agents.get(agentId)
      const conflict = agent?.conflicts?.find((each) => sideOf(each) === side)
      return [
        agent ? nameOf(overview, agent) : '',
        conflict && agent?.worktree
          ? word(warningOf(conflict, agent.worktree, otherName(overview, conflict)))
          : '',
      ] as const
    }),
  )
  return (
    <p className="conflict-told row">
      {t('{{name}} runs outside Treeline, and was not told.', { name })}
      <CopyButton text={warning} label={t('Copy the message')} />
    </p>
  )
}
