import { ListTree, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import { Selection } from '../agent/Selection'
import { TreeAndSelection } from '../agent/TreeAndSelection'
import { useArchiveSize } from '../archive/revision'
import { ImportButton } from '../claude-code/ImportButton'
import { useClaudeCode } from '../claude-code/store'
import { t } from '../language'
import { openDialog, useNavigation } from '../navigation/store'
import { liveSessions } from '../overview/queries'
import { useOverview } from '../overview/store'
import { enterDemo } from '../setup/demo'
import { TreePane } from '../tree/TreePane'
import { ActionButton } from '../ui/ActionButton'
import { Button } from '../ui/Button'
import { EmptyState } from '../ui/EmptyState'

export function AgentsView(): ReactNode {
  const pane = useNavigation((navigation) => navigation.pane)
  const selectedId = useNavigation((navigation) => navigation.selectedId)
  const hasSessions = useOverview((overview) => liveSessions(overview).length > 0)
  return (
    <TreeAndSelection pane={hasSessions ? pane : 'agent'} tree={<TreePane />}>
      {hasSessions ? <Selection agentId={selectedId} /> : <NoSessions />}
    </TreeAndSelection>
  )
}

function NoSessions(): ReactNode {
  const isDemo = useOverview(({ app }) => app.demo)
  const isWatching = useClaudeCode(({ status }) => status?.watching)
  const archiveSize = useArchiveSize(true)
  if (archiveSize === undefined) return null
  return (
    <EmptyState
      icon={ListTree}
      title={archiveSize === 0 ? t('Start your first session') : t('No live sessions')}
      action={
        <>
          <Button
            variant="primary"
            onClick={() => {
              openDialog('new-session')
            }}
          >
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
