import { ListTree, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { AgentPane } from '../agent/AgentPane'
import { DetailsPane } from '../details/DetailsPane'
import { openDialog, useNavigation } from '../navigation/store'
import { useAgent, useOverview } from '../overview/store'
import { enterDemo } from '../setup/demo'
import { TreePane } from '../tree/TreePane'
import { ActionButton } from '../ui/ActionButton'
import { Button } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { useMediaQuery } from '../ui/use-media-query'

export function AgentsView(): ReactNode {
  const pane = useNavigation((navigation) => navigation.pane)
  const hasSessions = useOverview(({ sessions }) => sessions.size > 0)
  return (
    <div className="agents-view" data-pane={hasSessions ? pane : 'agent'}>
      <TreePane />
      {hasSessions ? <Selection /> : <NoSessions />}
    </div>
  )
}

function Selection(): ReactNode {
  const agent = useAgent(useNavigation((navigation) => navigation.selectedId))
  const session = useOverview(({ sessions }) => agent && sessions.get(agent.sessionId))
  const hasRoom = useMediaQuery('(min-width: 1280px)')
  const showsDetails = useNavigation((navigation) => navigation.showsDetails) ?? hasRoom

  if (!agent || !session) {
    return (
      <EmptyState icon={ListTree} title="No agent selected">
        Choose one in the tree to read its transcript.
      </EmptyState>
    )
  }
  return (
    <>
      <AgentPane agent={agent} session={session} showsDetails={showsDetails} />
      {showsDetails && <DetailsPane agent={agent} session={session} />}
    </>
  )
}

function NoSessions(): ReactNode {
  const isDemo = useOverview(({ app }) => app.demo)
  return (
    <EmptyState
      icon={ListTree}
      title="Start your first session"
      action={
        <>
          <Button
            variant="primary"
            onClick={() => {
              openDialog('new-session')
            }}
          >
            Start a session
          </Button>
          {!isDemo && (
            <ActionButton icon={Play} action={enterDemo}>
              Try the demo
            </ActionButton>
          )}
        </>
      }
    >
      Give an agent a task in one of your folders. It goes on working when you close this window.
    </EmptyState>
  )
}
