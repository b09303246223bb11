import { ArrowDown, TriangleAlert } from 'lucide-react'
import { memo, useEffect, useLayoutEffect, useMemo, useRef, type ReactNode, type RefObject } from 'react'
import type { AgentId } from '#shared/ids'
import { callsOf } from '#shared/transcript'
import { FoundEntry } from '../find/FoundEntry'
import { useSought } from '../find/use-sought'
import { ItemCard } from '../items/ItemCard'
import { seek } from '../navigation/store'
import { ActionButton } from '../ui/ActionButton'
import { EmptyState, Loading } from '../ui/EmptyState'
import { EntryView } from './EntryView'
import {
  followTranscript,
  loadEarlier,
  loadLater,
  loadNewest,
  useTranscript,
  useTranscriptFault,
} from './store'
import { Tail } from './Tail'
import { isExcerpt } from './transcript'
import { useStickToBottom } from './use-stick-to-bottom'
import './transcript.css'

interface Props {
  agentId: AgentId
}

export const TranscriptView = memo(function TranscriptView({ agentId }: Props): ReactNode {
  useEffect(() => followTranscript(agentId), [agentId])
  const isLoaded = useTranscript(agentId, () => true)
  const fault = useTranscriptFault()

  if (isLoaded) return <Scroller agentId={agentId} />
  return (
    <div className="transcript">
      {fault ? (
        <EmptyState icon={TriangleAlert} title="The transcript could not be loaded">
          {fault}
        </EmptyState>
      ) : (
        <Loading>Loading the transcript…</Loading>
      )}
    </div>
  )
})

function Scroller({ agentId }: Props): ReactNode {
  const hasLater = useTranscript(agentId, isExcerpt) ?? false
  const { scrollerRef, contentRef, isAtBottom, jumpToBottom, letGo } = useStickToBottom(hasLater)
  const entries = useTranscript(agentId, (transcript) => transcript.entries)
  const target = useSought(agentId, scrollerRef, letGo)

  const showLatest = async (): Promise<void> => {
    if (hasLater) {
      seek(null)
      await loadNewest(agentId)
    }
    jumpToBottom()
  }

  return (
    <div className="transcript">
      <div
        ref={scrollerRef}
        className="transcript-scroller"
        role="region"
        aria-label="Transcript"
        tabIndex={0}
      >
        <div ref={contentRef} className="transcript-entries column">
          <Earlier agentId={agentId} firstSeq={entries?.[0]?.seq ?? 1} scrollerRef={scrollerRef} />
          {entries?.map((entry) =>
            entry.seq === target?.seq ? (
              <FoundEntry key={entry.seq} agentId={agentId} entry={entry} target={target} />
            ) : (
              <EntryView key={entry.seq} agentId={agentId} entry={entry} />
            ),
          )}
          {hasLater ? (
            <div className="actions transcript-earlier transcript-later">
              <ActionButton small action={() => loadLater(agentId)}>
                Show later messages
              </ActionButton>
            </div>
          ) : (
            <>
              <CardsWithoutCall agentId={agentId} />
              <Tail agentId={agentId} />
            </>
          )}
        </div>
      </div>
      {(!isAtBottom || hasLater) && (
        <div className="transcript-jump">
          <ActionButton small icon={ArrowDown} action={showLatest}>
            Latest
          </ActionButton>
        </div>
      )}
    </div>
  )
}

interface EarlierProps extends Props {
  firstSeq: number
  scrollerRef: RefObject<HTMLElement | null>
}

function Earlier({ agentId, firstSeq, scrollerRef }: EarlierProps): ReactNode {
  const distanceFromEnd = useRef<number>(undefined)

  // The browser holds the reader's place by itself everywhere but at the very top, where this button is.
  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    if (distanceFromEnd.current !== undefined)
      scroller?.scrollTo({ top: scroller.scrollHeight - distanceFromEnd.current })
    distanceFromEnd.current = undefined
  }, [firstSeq, scrollerRef])

  const load = (): Promise<void> => {
    const scroller = scrollerRef.current
    distanceFromEnd.current = scroller ? scroller.scrollHeight - scroller.scrollTop : undefined
    return loadEarlier(agentId)
  }

  if (firstSeq === 1) return null
  return (
    <div className="actions transcript-earlier">
      <ActionButton small action={load}>
        Show earlier messages
      </ActionButton>
    </div>
  )
}

/** What waits for the user is shown even if its call is on a page that is not loaded. */
function CardsWithoutCall({ agentId }: Props): ReactNode {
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
