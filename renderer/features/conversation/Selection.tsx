import { ListTree } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { Drawer } from '../../ui/Dialog'
import { EmptyState } from '../../ui/EmptyState'
import { useMediaQuery } from '../../ui/hooks'
import { t } from '../../ui/language'
import { OnMachine } from '../../ui/machine'
import { Split } from '../../ui/Split'
import { ROOM_FOR_DETAILS, showDetails, useNavigation } from '../../data/navigation'
import { useAgent, useOverview } from '../../data/overview/store'
import { AgentPane } from './AgentPane'
import { DetailsPane } from './details/DetailsPane'

interface Props {
  /** Which of the two shows when the window has room for only one. */
  pane: 'tree' | 'agent'
  tree: ReactNode
  children: ReactNode
}

export function TreeAndSelection({ pane, tree, children }: Props): ReactNode {
  const hasRoom = useMediaQuery('(min-width: 800px)')
  return (
    <div className="agents-view" data-pane={pane}>
      {hasRoom ? (
        <Split
          id="tree"
          label={t('Resize the tree')}
          start={{ children: tree, defaultSize: Math.min(innerWidth * 0.38, 580), minSize: 260 }}
          end={{ children, minSize: '35%' }}
        />
      ) : (
        <>
          {tree}
          <div className="split-pane">{children}</div>
        </>
      )}
    </div>
  )
}

/** The selected agent, with its details beside it or in a drawer. */
export function Selection({ agentId }: { agentId: AgentId | null }): ReactNode {
  const agent = useAgent(agentId)
  const session = useOverview(({ sessions }) => agent && sessions.get(agent.sessionId))
  const hasRoom = useMediaQuery(ROOM_FOR_DETAILS)
  const showsDetails = useNavigation((navigation) =>
    hasRoom ? navigation.showsDetails : navigation.showsDrawer,
  )

  if (!agent || !session) {
    return (
      <EmptyState icon={ListTree} title={t('No agent selected')}>
        {t('Choose one in the tree to read its transcript.')}
      </EmptyState>
    )
  }
  const details = showsDetails && <DetailsPane agent={agent} session={session} />
  return (
    <OnMachine name={session.machine}>
      <div className="selection">
        <Split
          id="details"
          label={t('Resize the details')}
          start={{
            children: <AgentPane agent={agent} session={session} showsDetails={showsDetails} />,
            minSize: '30%',
          }}
          end={hasRoom && showsDetails && { children: details, defaultSize: 300, minSize: 260 }}
        />
        {!hasRoom && details && (
          <Drawer label={t('Details')} onClose={() => showDetails(false)}>
            {details}
          </Drawer>
        )}
      </div>
    </OnMachine>
  )
}
