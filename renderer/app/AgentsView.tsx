import { ListTree, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { ActionButton, Button } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'
import { t } from '../ui/language'
import { openDialog, useNavigation } from '../data/navigation'
import { hasLiveSessions } from '../data/overview/queries'
import { useOverview } from '../data/overview/store'
import { ImportButton } from '../features/archive/import/controls'
import { useImport } from '../features/archive/import/store'
import { useArchiveSize } from '../features/archive/store'
import { Selection, TreeAndSelection } from '../features/conversation/Selection'
import { TreePane } from '../features/sessions/tree/TreePane'
import { enterDemo } from './demo'

export function AgentsView(): ReactNode {
  const pane = useNavigation((navigation) => navigation.pane)
  const selectedId = useNavigation((navigation) => navigation.selectedId)
  const hasSessions = useOverview(hasLiveSessions)
  return (
    <TreeAndSelection pane={hasSessions ? pane : 'agent'} tree={<TreePane />}>
      {hasSessions ? <Selection agentId={selectedId} /> : <NoSessions />}
    </TreeAndSelection>
  )
}

function NoSessions(): ReactNode {
  const isDemo = useOverview(({ app }) => app.demo)
  const isWatching = useImport(({ status }) => status?.watching)
  const archiveSize = useArchiveSize(true)
  if (archiveSize === undefined) return null
  return (
    <EmptyState
      icon={ListTree}
      title={archiveSize === 0 ? t('Start your first session') : t('No live sessions')}
      action={
        <>
          <Button variant="primary" onClick={() => openDialog('new-session')}>
            {t('Start a session')}
          </Button>
          {!isDemo && (
            <ActionButton icon={Play} action={enterDemo}>
              {t('Try the demo')}
            </ActionButton>
          )}
          <ImportButton />
        </>
      }
    >
      {t('Give an agent a task in one of your folders. It goes on working when you close this window.')}{' '}
      {isWatching && t('Sessions that Claude Code runs appear here too.')}
    </EmptyState>
  )
}
