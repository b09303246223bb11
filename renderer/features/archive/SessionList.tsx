import { useVirtualizer } from '@tanstack/react-virtual'
import { Archive, SearchX, TriangleAlert } from 'lucide-react'
import { memo, useEffect, useRef, useState, type ReactNode } from 'react'
import type { ArchiveFilter } from '#shared/archive'
import type { Session } from '#shared/sessions'
import { Age } from '../../ui/Age'
import { CostCell, Denials, SessionMarks } from '../../ui/badges'
import { EmptyState, Loading } from '../../ui/EmptyState'
import { chordOf, stepThroughRows } from '../../ui/keys'
import { modelLabel } from '../../ui/labels'
import { t } from '../../ui/language'
import { baseName } from '../../ui/paths'
import { StateIcon } from '../../ui/StateIcon'
import { visitAgent } from '../../data/navigation'
import { useOverview } from '../../data/overview/store'
import { useQuery } from '../../data/use-query'
import { Unanswered } from '../machines/notices'
import { toggleChecked, useChecked } from '../sessions/checked'
import { SessionMenu } from '../sessions/SessionMenu'
import { ImportButton } from './import/controls'
import { useArchiveRevision } from './store'

const ROW_PX = 36
const PAGE_ROWS = 50
/** A page before those in sight and one after, so that scrolling finds its rows loaded. */
const SPARE_PAGES = 1

/** Only the rows in sight are in the page, and only the pages around them are loaded. */
export function SessionList({ filter }: { filter: ArchiveFilter }): ReactNode {
  const scrollerRef = useRef<HTMLDivElement>(null)
  const [pages, setPages] = useState({ offset: 0, limit: 2 * PAGE_ROWS })
  const { asked, result, fault, unanswered } = useQuery(
    'archive.list',
    { filter, ...pages },
    useArchiveRevision(),
  )

  // oxlint-disable-next-line react/incompatible-library -- the build does not use the React Compiler
  const virtualizer = useVirtualizer({
    count: result?.total ?? 0,
    getScrollElement: () => scrollerRef.current,
    estimateSize: () => ROW_PX,
    overscan: 8,
    paddingEnd: 12,
    onChange: ({ range }) => {
      if (range) setPages(pagesAround(range.startIndex, range.endIndex))
    },
  })

  const filterKey = JSON.stringify(filter)
  useEffect(() => {
    scrollerRef.current?.scrollTo({ top: 0 })
  }, [filterKey])

  if (fault) {
    return (
      <EmptyState icon={TriangleAlert} title={t('The archive could not be loaded')}>
        {fault}
      </EmptyState>
    )
  }
  if (!result) return <Loading>{t('Loading the archive…')}</Loading>
  if (result.total === 0) {
    return (
      <>
        <Unanswered names={unanswered} />
        <NoSessions isFiltered={Object.keys(asked?.filter ?? {}).length > 0} />
      </>
    )
  }

  return (
    <>
      <Unanswered names={unanswered} />
      <div className="archive-heading archive-columns caption">
        <span role="status">{t('{{count}} sessions', { count: result.total, one: '1 session' })}</span>
        {[t('Project'), t('Model'), t('Agents'), t('Cost'), t('Last active')].map((column) => (
          <span key={column} aria-hidden>
            {column}
          </span>
        ))}
      </div>
      <div ref={scrollerRef} className="archive-scroller" onKeyDown={stepThroughRows}>
        <ul aria-label={t('Sessions')} style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start, size }) => {
            const session = result.sessions[index - (asked?.offset ?? 0)]
            return (
              <li
                key={session?.id ?? index}
                className="archive-row"
                aria-posinset={index + 1}
                aria-setsize={result.total}
                aria-busy={!session}
                style={{ top: start, height: size }}
              >
                {session && <SessionRow listed={session} />}
              </li>
            )
          })}
        </ul>
      </div>
    </>
  )
}

function pagesAround(firstRow: number, lastRow: number): { offset: number; limit: number } {
  const offset = Math.max(Math.floor(firstRow / PAGE_ROWS) - SPARE_PAGES, 0) * PAGE_ROWS
  return { offset, limit: (Math.floor(lastRow / PAGE_ROWS) + 1 + SPARE_PAGES) * PAGE_ROWS - offset }
}

function NoSessions({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <EmptyState icon={SearchX} title={t('No session meets these filters')}>
      {t('Loosen one, or clear them all.')}
    </EmptyState>
  ) : (
    <EmptyState
      icon={Archive}
      title={t('Every session is kept here')}
      action={<ImportButton variant="primary" />}
    >
      {t('Browse and search your agents’ transcripts for as long as you like, Claude Code’s included.')}
    </EmptyState>
  )
}

const SessionRow = memo(function SessionRow({ listed }: { listed: Session }): ReactNode {
  const session = useOverview(({ sessions }) => sessions.get(listed.id)) ?? listed
  const { id, leadId, title, project, state, denials, openDenials } = session
  const isChecked = useChecked((checked) => checked.has(id))
  const rowRef = useRef<HTMLButtonElement>(null)
  const toggle = (): void => {
    toggleChecked(session)
    // So that the arrow keys continue from this row.
    rowRef.current?.focus()
  }
  return (
    <>
      {!session.archived && (
        <input
          type="checkbox"
          tabIndex={-1}
          aria-label={t('Select {{title}}', { title })}
          checked={isChecked}
          onChange={toggle}
        />
      )}
      <button
        ref={rowRef}
        type="button"
        className="archive-columns"
        data-row
        onKeyDown={(event) => {
          if (chordOf(event) === 'alt+x' && !session.archived) toggle()
        }}
        onClick={() => visitAgent(id, leadId)}
      >
        <span className="archive-title row">
          <StateIcon state={state} />
          <span className="truncate" title={title}>
            {title}
          </span>
          <SessionMarks session={session} />
          {!session.archived && (
            <span className="badge" title={t('Also in the Agents view')}>
              {t('live')}
            </span>
          )}
          <Denials open={openDenials} resolved={denials - openDenials} />
        </span>
        <span className="truncate" title={project}>
          {baseName(project)}
        </span>
        <span className="truncate" title={session.lastModel ?? session.model}>
          {modelLabel(session.lastModel ?? session.model)}
        </span>
        <span className="numeric">{session.agents}</span>
        <span className="numeric">
          <CostCell usage={session.usage} />
        </span>
        <Age since={session.updatedAt} />
      </button>
      <SessionMenu session={session} />
    </>
  )
})
