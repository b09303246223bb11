import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { Agent, Session } from '#shared/sessions'
import { ChangesTab } from '../../review/ChangesTab'
import { t } from '../../../ui/language'
import { showDetails } from '../../../data/navigation'
import { TeamTab } from '../team/TeamTab'
import { Button } from '../../../ui/Button'
import { ErrorBoundary } from '../../../ui/ErrorBoundary'
import { Tabs } from '../../../ui/Tabs'
import { AgentDetails } from './AgentDetails'
import './details.css'

const TABS = ['Details', 'Changes', 'Team'] as const
const LABELS = { Details: t('Details'), Team: t('Team'), Changes: t('Changes') }

const useTab = create<(typeof TABS)[number]>(() => 'Details')

export function DetailsPane({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const tab = useTab()
  return (
    <aside className="details" aria-label={t('Details')} data-tab={tab}>
      <Tabs
        tabs={TABS}
        labels={LABELS}
        current={tab}
        panelClassName="details-panel"
        onChange={(chosen) => {
          useTab.setState(chosen)
        }}
        action={
          <Button
            variant="quiet"
            small
            icon={X}
            label={t('Close details')}
            onClick={() => {
              showDetails(false)
            }}
          />
        }
      >
        <ErrorBoundary key={`${tab} ${session.id}`}>
          {tab === 'Team' ? (
            <TeamTab session={session} selectedId={agent.id} />
          ) : tab === 'Changes' ? (
            <ChangesTab key={agent.id} agent={agent} session={session} />
          ) : (
            <AgentDetails agent={agent} session={session} />
          )}
        </ErrorBoundary>
      </Tabs>
    </aside>
  )
}
