import { SearchX, TriangleAlert } from 'lucide-react'
import { Fragment, memo, type ReactNode } from 'react'
import type { SearchHit } from '#shared/archive'
import { Age } from '../../ui/Age'
import { MachineBadge } from '../../ui/badges'
import { Button } from '../../ui/Button'
import { EmptyState, Loading } from '../../ui/EmptyState'
import { stepThroughRows } from '../../ui/keys'
import { t } from '../../ui/language'
import { useNavigation, visitAgent } from '../../data/navigation'
import type { Search } from './store'

const KINDS: Partial<Record<SearchHit['kind'], string>> = {
  title: t('Title'),
  message: t('Message'),
  reply: t('Reply'),
  result: t('Tool result'),
  compaction: t('Summary'),
}

export function Hits({ search: { query, hits, fault, isCut, showMore } }: { search: Search }): ReactNode {
  if (fault) {
    return (
      <EmptyState icon={TriangleAlert} title={t('The search failed')}>
        {fault}
      </EmptyState>
    )
  }
  if (!hits) return <Loading>{t('Searching…')}</Loading>
  if (hits.length === 0) {
    return (
      <EmptyState icon={SearchX} title={t('Nothing found')}>
        {t('No message or title holds every word of “{{query}}”.', { query })}
      </EmptyState>
    )
  }
  return (
    <>
      <p className="archive-heading caption" role="status">
        {isCut
          ? t('The newest {{count}} results', { count: hits.length })
          : t('{{count}} results', { count: hits.length, one: '1 result' })}
      </p>
      <div key={query} className="archive-scroller hits" onKeyDown={stepThroughRows}>
        <ul aria-label={t('Search results')}>
          {hits.map((hit, index) => (
            <Hit
              key={`${hit.agentId} ${hit.seq}`}
              hit={hit}
              startsSession={hit.sessionId !== hits[index - 1]?.sessionId}
            />
          ))}
        </ul>
        {isCut && (
          <p className="hits-more muted">
            {showMore ? (
              <Button small onClick={showMore}>
                {t('Show more results')}
              </Button>
            ) : (
              t('Add a word or a filter to reach older ones.')
            )}
          </p>
        )}
      </div>
    </>
  )
}

const Hit = memo(function Hit({ hit, startsSession }: { hit: SearchHit; startsSession: boolean }): ReactNode {
  const { sessionId, agentId, seq, snippet, highlights } = hit
  const isTitle = hit.kind === 'title'
  const isShown = useNavigation(
    ({ visit, searchTarget }) => visit?.agentId === agentId && (isTitle || searchTarget?.seq === seq),
  )
  const words = highlights.map((range) => snippet.slice(...range))
  return (
    <li>
      {startsSession && (
        <h3 className="hits-session row" title={hit.sessionTitle}>
          <span className="truncate">{hit.sessionTitle}</span>
          <MachineBadge name={hit.machine} />
        </h3>
      )}
      <button
        type="button"
        className="hit list-row"
        data-row
        aria-current={isShown}
        onClick={() => visitAgent(sessionId, agentId, isTitle ? undefined : { seq, words })}
      >
        <span className="truncate">
          {KINDS[hit.kind] ?? t('Note')}
          {hit.agentType !== 'lead' && ` · ${hit.agentType}`}
        </span>
        <span className="hit-snippet">
          {highlights.map(([start], index) => (
            <Fragment key={start}>
              {snippet.slice(highlights[index - 1]?.[1], start)}
              <mark>{words[index]}</mark>
            </Fragment>
          ))}
          {snippet.slice(highlights.at(-1)?.[1])}
        </span>
        <Age since={hit.at} />
      </button>
    </li>
  )
})
