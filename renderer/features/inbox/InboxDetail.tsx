import { CheckCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { Age } from '../../ui/Age'
import { Button } from '../../ui/Button'
import { EmptyState, ErrorBoundary } from '../../ui/EmptyState'
import { t } from '../../ui/language'
import { OnMachine } from '../../ui/machine'
import { withTilde } from '../../ui/paths'
import { useHome } from '../../data/machines'
import { openAgent } from '../../data/navigation'
import { labelOf } from '../../data/overview/queries'
import { useAgent, useOverview } from '../../data/overview/store'
import { Breadcrumb } from '../common/AgentLink'
import { countAgents, projectOf, type Items } from './cards/groups'
import { KeyedButton } from './cards/Card'
import { GroupCard } from './cards/ItemCard'
import { InInbox } from './cards/use-card-action'
import type { InboxSelection } from './use-selection'

const LISTED_MEMBERS = 20

/** The selected row's card. All that can change by itself comes below it, so that its buttons stay put. */
export function InboxDetail({ selection }: { selection: InboxSelection }): ReactNode {
  const { selected, select, move, onAnswer } = selection
  if (!selected) {
    return (
      <EmptyState
        icon={CheckCheck}
        title={t('Settled elsewhere')}
        action={
          <Button hint="↓" onClick={() => move(1)}>
            {t('Go to the next')}
          </Button>
        }
      >
        {t('It was answered in another place, or its agent was stopped.')}
      </EmptyState>
    )
  }

  const { row, items, latecomers } = selected
  const [{ agentId }] = items
  const agents = countAgents(items)
  return (
    <div className="column">
      <header className="row">
        {agents > 1 ? (
          <h3>{t('{{count}} agents wait for the same answer', { count: agents })}</h3>
        ) : (
          <Breadcrumb id={agentId} />
        )}
        <OnMachine name={items[0].machine}>
          <Folder items={items} />
        </OnMachine>
        <KeyedButton letter="O" variant="quiet" small onClick={() => openAgent(agentId)}>
          {agents > 1 ? t('Go to the first agent') : t('Go to the agent')}
        </KeyedButton>
      </header>
      <ErrorBoundary>
        <InInbox value={onAnswer}>
          <GroupCard items={items} />
        </InInbox>
      </ErrorBoundary>
      <div role="status">
        {latecomers.length > 0 && (
          <p className="inbox-latecomers row" data-tone="info">
            {t('{{count}} more like this came after you looked. Your answer leaves them out.', {
              count: latecomers.length,
              one: '1 more like this came after you looked. Your answer leaves it out.',
            })}
            <KeyedButton letter="I" small onClick={() => select(row)}>
              {t('Include')}
            </KeyedButton>
          </p>
        )}
      </div>
      {items.length > 1 && <Members items={items} />}
    </div>
  )
}

/** The same command is another matter in another repository. */
function Folder({ items }: { items: Items }): ReactNode {
  const project = useOverview((overview) => projectOf(overview, items))
  const home = useHome()
  return (
    <span className="inbox-folder muted small truncate" title={project}>
      {withTilde(project, home)}
    </span>
  )
}

function Members({ items }: { items: Items }): ReactNode {
  const unlisted = items.length - LISTED_MEMBERS
  return (
    <ul className="inbox-members" aria-label={t('In this group')}>
      {items.slice(0, LISTED_MEMBERS).map((item) => (
        <Member key={item.id} item={item} />
      ))}
      {unlisted > 0 && (
        <li className="muted">{t('{{count}} more. Expand the group to see each.', { count: unlisted })}</li>
      )}
    </ul>
  )
}

function Member({ item }: { item: Item }): ReactNode {
  const agent = useAgent(item.agentId)
  return (
    <li>
      <Breadcrumb id={item.agentId} />
      {agent?.parentId && agent.description !== labelOf(agent) && (
        <span className="truncate">{agent.description}</span>
      )}
      <Age since={item.createdAt} className="muted small push" />
    </li>
  )
}
