import { ChevronDown, ChevronUp, Search, X } from 'lucide-react'
import { useEffect, useEffectEvent, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { create } from 'zustand'
import type { AgentId } from '#shared/ids'
import { ToolbarButton } from '../../../ui/Button'
import { TextInput } from '../../../ui/Field'
import { MODIFIER } from '../../../ui/keys'
import { language, t } from '../../../ui/language'
import { useShortcut } from '../../../ui/shortcuts'
import { revealEntry, useNavigation } from '../../../data/navigation'
import { useQuery } from '../../../data/use-query'
import { useTranscript } from '../transcript/store'

interface FindState {
  query: string
  /** How often the bar was opened since it was last closed. Each time focuses its field. */
  openCount: number
}

const useFind = create<FindState>(() => ({ query: '', openCount: 0 }))

export function openFind(): void {
  useFind.setState(({ openCount }) => ({ openCount: openCount + 1 }))
}

function setFindQuery(query: string): void {
  useFind.setState({ query })
}

function hideFind(): void {
  useFind.setState({ openCount: 0 })
}

function clearHighlights(): void {
  const { searchTarget } = useNavigation.getState()
  revealEntry(searchTarget && { ...searchTarget, isDone: true })
}

/** Finds in the whole transcript, where the browser would find only in what is loaded and unfolded. */
export function Find({ agentId }: { agentId: AgentId }): ReactNode {
  const isOpen = useFind(({ openCount }) => openCount > 0)
  useShortcut(`${MODIFIER.chord}+f`, openFind)
  useEffect(() => hideFind, [])
  return isOpen && <FindBar agentId={agentId} />
}

function closeFind(): void {
  hideFind()
  clearHighlights()
  document.querySelector<HTMLElement>('.transcript-scroller')?.focus({ focusVisible: false })
}

function FindBar({ agentId }: { agentId: AgentId }): ReactNode {
  const { query, openCount } = useFind()
  const fieldRef = useRef<HTMLInputElement>(null)
  const lastSeq = useTranscript(agentId, (transcript) => transcript.lastSeq)
  const params = query.trim() ? { id: agentId, query } : null
  const { asked, result, fault } = useQuery('transcript.find', params, lastSeq)
  const targetSeq = useNavigation(({ searchTarget }) => searchTarget?.seq)
  const seqs = result ?? []
  const index = seqs.findIndex((seq) => seq === targetSeq)

  const goTo = (seq: number | undefined): void => {
    if (seq !== undefined && asked) revealEntry({ seq, words: [asked.query] })
    else clearHighlights()
  }
  const step = (by: 1 | -1): void => {
    goTo(seqs.at(index < 0 ? Math.min(by, 0) : (index + by) % seqs.length))
  }

  // A new query stays on the shown entry if that still matches, and otherwise starts at the newest match.
  const goToNearest = useEffectEvent(() => {
    goTo(seqs.at(index))
  })
  useEffect(() => {
    goToNearest()
  }, [asked?.query])

  useEffect(() => fieldRef.current?.select(), [openCount])

  const handleKey = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return
    if (event.key === 'Escape') closeFind()
    else if (event.key === 'Enter' && event.target === fieldRef.current) step(event.shiftKey ? -1 : 1)
    else return
    // Otherwise Escape would also close the drawer.
    event.preventDefault()
  }

  const matches = seqs.length.toLocaleString(language)
  const match = (index + 1).toLocaleString(language)
  const place =
    index < 0 ? t('{{matches}} found', { matches }) : t('{{match}} of {{matches}}', { match, matches })
  return (
    <div className="find column">
      <div className="find-bar input row" role="search" onKeyDown={handleKey}>
        <Search size={14} className="muted" />
        <TextInput
          bare
          ref={fieldRef}
          aria-label={t('Find')}
          placeholder={t('Find in this transcript')}
          value={query}
          onChange={setFindQuery}
        />
        <span className="caption numeric truncate" role="status">
          {fault ?? (result && (seqs.length > 0 ? place : t('No matches')))}
        </span>
        <ToolbarButton
          icon={ChevronUp}
          label={t('Previous match')}
          disabled={seqs.length === 0}
          repeatable
          onClick={() => step(-1)}
        />
        <ToolbarButton
          icon={ChevronDown}
          label={t('Next match')}
          disabled={seqs.length === 0}
          repeatable
          onClick={() => step(1)}
        />
        <ToolbarButton icon={X} label={t('Close find')} onClick={closeFind} />
      </div>
    </div>
  )
}
