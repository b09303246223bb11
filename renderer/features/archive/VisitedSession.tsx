import { ArrowLeft, TriangleAlert } from 'lucide-react'
import { useMemo, useRef, type ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { Age } from '../../ui/Age'
import { ToolbarButton } from '../../ui/Button'
import { EmptyState, Loading } from '../../ui/EmptyState'
import { t } from '../../ui/language'
import { useShortcut } from '../../ui/shortcuts'
import { leaveVisit, useNavigation, type Visit } from '../../data/navigation'
import { useOverview, useVisit } from '../../data/overview/store'
import { Selection, TreeAndSelection } from '../conversation/Selection'
import { layOutSession } from '../sessions/tree/layout'
import { useRevealSelection, useTreeView } from '../sessions/tree/store'
import { Tree } from '../sessions/tree/Tree'
import { Hits } from './Hits'
import type { Search } from './store'

/** One session's tree and transcripts, with the search that led to it still at hand. */
export function VisitedSession({ sessionId, agentId, search }: Visit & { search?: Search }): ReactNode {
  const fault = useVisit(sessionId, leaveVisit)
  const session = useOverview(({ sessions }) => sessions.get(sessionId))
  const pane = useNavigation((navigation) => navigation.pane)
  useShortcut('backspace', leaveVisit)

  const tree = (
    <section className="tree-pane visited pane" aria-label={t('Session')}>
      <header className="row">
        <ToolbarButton icon={ArrowLeft} title="Backspace" onClick={leaveVisit}>
          {search ? t('All results') : t('All sessions')}
        </ToolbarButton>
        {session && (
          <span className="muted small truncate push">
            {t('{{count}} agents', { count: session.agents, one: '1 agent' })} ·{' '}
            <Age since={session.updatedAt} />
          </span>
        )}
      </header>
      {session && <SessionTree session={session} agentId={agentId} />}
      {search && (
        <div className="visited-hits pane">
          <Hits search={search} />
        </div>
      )}
    </section>
  )
  return (
    <TreeAndSelection pane={pane} tree={tree}>
      {session ? (
        <Selection agentId={agentId} />
      ) : fault ? (
        <EmptyState icon={TriangleAlert} title={t('The session could not be loaded')}>
          {fault}
        </EmptyState>
      ) : (
        <Loading>{t('Loading the session…')}</Loading>
      )}
    </TreeAndSelection>
  )
}

function SessionTree({ session, agentId }: { session: Session; agentId: Visit['agentId'] }): ReactNode {
  const overview = useOverview()
  const expanded = useTreeView((view) => view.expanded)
  const rows = useMemo(() => layOutSession(overview, session.leadId, expanded), [overview, session, expanded])
  const scrollerRef = useRef<HTMLDivElement>(null)
  useRevealSelection(agentId)
  return <Tree scrollerRef={scrollerRef} rows={rows} selectedId={agentId} />
}
