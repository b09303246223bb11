import { TriangleAlert } from 'lucide-react'
import {
  memo,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react'
import type { AgentId } from '#shared/ids'
import { spanOf } from '#shared/rewind'
import { oneLine } from '#shared/text'
import { callsOf, shownText, textBlock, type Draft, type Entry } from '#shared/transcript'
import { EmptyState, Loading } from '../../../ui/EmptyState'
import { useAction } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { useConnection } from '../../../data/supervisor'
import { FoundEntry, useSearchTarget } from '../find/FoundEntry'
import { useFollowEnd } from '../use-follow-end'
import { ItemCard } from '../../inbox/cards/ItemCard'
import { AbandonedFold } from '../../rewind/controls'
import { EntryView } from './EntryView'
import { Jumps, type Destination } from './Jumps'
import { HoldPlace, isNearStart, openCards, useSlidingWindow } from './sliding-window'
import { followTranscript, loadEdge, useTranscript, useTranscriptFault } from './store'
import { Tail } from './Tail'
import { hasRow, isExcerpt } from './transcript'
import { useAbandoned } from './use-abandoned'

const NO_ENTRIES: readonly Entry[] = []
const KEYS: Partial<Record<string, Destination>> = { Home: 'start', End: 'end' }

interface TranscriptViewProps {
  agentId: AgentId
}

export const TranscriptView = memo(function TranscriptView({ agentId }: TranscriptViewProps): ReactNode {
  useEffect(() => followTranscript(agentId), [agentId])
  const isLoaded = useTranscript(agentId, () => true)
  const isStopped = useConnection(({ phase }) => phase === 'stopped')
  const fault = useTranscriptFault() ?? (isStopped && t('The supervisor is stopped.'))

  if (isLoaded) return <Scroller agentId={agentId} />
  return (
    <div className="transcript pane">
      {fault ? (
        <EmptyState icon={TriangleAlert} title={t('The transcript could not be loaded')}>
          {fault}
        </EmptyState>
      ) : (
        <Loading>{t('Loading the transcript…')}</Loading>
      )}
    </div>
  )
})

/** Holds only the entries within a few screens of the reader, however long the transcript is. */
function Scroller({ agentId }: TranscriptViewProps): ReactNode {
  const entries = useTranscript(agentId, (transcript) => transcript.entries) ?? NO_ENTRIES
  const hasLater = useTranscript(agentId, isExcerpt) ?? false
  const firstSeq = entries[0]?.seq ?? 1
  const {
    scrollRef: scrollerRef,
    contentRef,
    isAtBottom,
    returnToEnd,
    stopScroll,
    stopUnlessAtEnd,
  } = useFollowEnd(entries)
  const target = useSearchTarget(agentId, scrollerRef, entries, stopUnlessAtEnd)
  const loading = useSlidingWindow(agentId, scrollerRef, { entries, hasLater })
  const jumping = useAction()
  const abandoned = useAbandoned(agentId, target?.seq)

  // The end of an excerpt is not the transcript's end, so a page that is loaded after it is not followed.
  useLayoutEffect(() => (hasLater ? stopScroll : undefined), [hasLater, entries, stopScroll])

  // An open card is shown first. It moves up to its call if that is in one of the pages that opening loads.
  const isOpening = useRef(true)
  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    if (target) isOpening.current = false
    if (!isOpening.current || !scroller?.clientHeight) return
    openCards(scroller)[0]?.scrollIntoView({ block: 'nearest' })
    stopUnlessAtEnd()
    isOpening.current = firstSeq > 1 && isNearStart(scroller)
  }, [scrollerRef, firstSeq, target, stopUnlessAtEnd])

  // A fold opens downwards from where it was clicked.
  const handleClick = ({ target }: MouseEvent): void => {
    if (target instanceof Element && target.closest('[aria-expanded="false"]')) stopScroll()
  }

  const goTo = async (to: Destination, scroller: HTMLElement): Promise<void> => {
    if (to === 'start') {
      if (firstSeq > 1) await loadEdge(agentId, 'start')
      stopScroll()
      scroller.scrollTo({ top: 0 })
      return
    }
    if (hasLater && (to === 'end' || openCards(scroller).length === 0)) await loadEdge(agentId, 'end')
    const [card] = to === 'card' ? openCards(scroller) : []
    if (card) {
      stopScroll()
      card.scrollIntoView({ block: 'center' })
    } else {
      returnToEnd()
    }
  }
  const jump = (to: Destination): void => {
    const scroller = scrollerRef.current
    if (scroller) jumping.run(() => goTo(to, scroller))
  }
  const handleKey = (event: KeyboardEvent): void => {
    const to = KEYS[event.key]
    if (!to || (event.target instanceof Element && event.target.matches('input, textarea, pre'))) return
    event.preventDefault()
    jump(to)
  }

  const rows = entries.filter(hasRow).flatMap((entry, index, all) => {
    const span = spanOf(abandoned.spans, entry.seq)
    const row =
      entry.seq === target?.seq ? (
        <div key={entry.seq} data-seq={entry.seq} data-abandoned={span && ''}>
          <FoundEntry agentId={agentId} entry={entry} target={target} />
        </div>
      ) : (
        <Row key={entry.seq} agentId={agentId} seq={entry.seq} entry={entry} isAbandoned={!!span} />
      )
    if (!span) return [row]
    const isOpen = abandoned.isOpen(span)
    const shown = isOpen ? [row] : []
    if ((all[index - 1]?.seq ?? 0) >= span.first) return shown
    const subject = entry.kind === 'message' ? oneLine(shownText(entry), 140) : ''
    const fold = (
      <div key={`abandoned ${span.last}`}>
        <AbandonedFold isOpen={isOpen} subject={subject} onToggle={() => abandoned.toggle(span)} />
      </div>
    )
    return [fold, ...shown]
  })
  const nextSeq = (entries.at(-1)?.seq ?? 0) + 1
  if (!hasLater) rows.push(<Row key={nextSeq} agentId={agentId} seq={nextSeq} />)

  return (
    <div className="transcript pane">
      <div
        ref={scrollerRef}
        className="transcript-scroller"
        role="region"
        aria-label={t('Transcript')}
        tabIndex={0}
        onKeyDown={handleKey}
        onClickCapture={handleClick}
      >
        <div ref={contentRef} className="transcript-entries column">
          {firstSeq > 1 && <p className="transcript-edge caption">{t('Loading earlier messages…')}</p>}
          <HoldPlace scrollerRef={scrollerRef} firstSeq={firstSeq}>
            {rows}
          </HoldPlace>
          {hasLater ? (
            <p className="transcript-edge caption">{t('Loading later messages…')}</p>
          ) : (
            <div className="transcript-tail">
              <CardsWithoutCall agentId={agentId} />
              <Tail agentId={agentId} />
            </div>
          )}
        </div>
      </div>
      <Jumps
        agentId={agentId}
        scrollerRef={scrollerRef}
        isAtEnd={isAtBottom && !hasLater}
        error={jumping.error ?? loading.error}
        onJump={jump}
      />
    </div>
  )
}

/** Open items whose call is not among the loaded entries. */
function CardsWithoutCall({ agentId }: TranscriptViewProps): ReactNode {
  const entries = useTranscript(agentId, (transcript) => transcript.entries)
  const items = useTranscript(agentId, (transcript) => transcript.items)
  const stranded = useMemo(() => {
    const callIds = new Set(
      entries?.flatMap((entry) => (entry.kind === 'reply' ? callsOf(entry).map(({ id }) => id) : [])),
    )
    return [...(items?.values() ?? [])].filter(
      ({ status, callId }) => status === 'open' && !callIds.has(callId),
    )
  }, [entries, items])
  return stranded.map((item) => <ItemCard key={item.id} item={item} />)
}

interface RowProps {
  agentId: AgentId
  seq: number
  /** Left out for the row after the last, where a reply streams. */
  entry?: Entry
  isAbandoned?: boolean
}

/** A reply streams into the row that will hold it, so storing it parses nothing again and keeps a selection. */
const Row = memo(function Row({ agentId, seq, entry, isAbandoned }: RowProps): ReactNode {
  const draft = useTranscript(agentId, (transcript) => (entry ? null : transcript.draft))
  const shown = entry ?? (draft && asReply(draft, seq))
  return (
    shown && (
      <div data-seq={entry?.seq} data-abandoned={isAbandoned ? '' : undefined}>
        <EntryView agentId={agentId} entry={shown} streaming={!entry} />
      </div>
    )
  )
})

function asReply({ thinking, text }: Draft, seq: number): Entry {
  const thoughts = { type: 'thinking' as const, thinking, signature: '' }
  return { kind: 'reply', seq, at: 0, content: [thoughts, textBlock(text)], model: null, stopReason: null }
}
