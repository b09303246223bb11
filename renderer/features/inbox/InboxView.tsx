import { Inbox } from 'lucide-react'
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { EmptyState } from '../../ui/EmptyState'
import { chordOf } from '../../ui/keys'
import { t } from '../../ui/language'
import { NotificationSwitch } from '../../ui/NotificationSwitch'
import { useOverview } from '../../data/overview/store'
import { groupsOf, type Items } from './cards/groups'
import { InboxDetail } from './InboxDetail'
import { InboxList } from './InboxList'
import { useSelection } from './use-selection'

const PAGE_ROWS = 10
const MOVES = new Map([
  ['arrowdown', 1],
  ['arrowup', -1],
  ['pagedown', PAGE_ROWS],
  ['pageup', -PAGE_ROWS],
  ['end', Infinity],
  ['home', -Infinity],
])

export function InboxView(): ReactNode {
  const groups = useOverview(groupsOf)
  if (groups.size > 0) return <Desk groups={groups} />
  return (
    <EmptyState icon={Inbox} title={t('Nothing needs you')} action={<NotificationSwitch />}>
      {t(
        'Prompts, denials, questions, plans and budget stops from every session arrive here, oldest first. Similar ones are grouped, so one key answers them all.',
      )}
    </EmptyState>
  )
}

function Desk({ groups }: { groups: ReadonlyMap<string, Items> }): ReactNode {
  const selection = useSelection(groups)
  const { selected, turn, move, expand } = selection
  const count = useOverview(({ items }) => items.size)
  const list = useRef<HTMLDivElement>(null)
  const detail = useRef<HTMLDivElement>(null)
  const isSettled = !selected

  // Whatever had the focus in the last card went with it.
  useEffect(() => list.current?.focus(), [turn, isSettled])

  const startReply = (): void => detail.current?.querySelector('input')?.focus()

  const onListKey = (event: KeyboardEvent): void => {
    const chord = chordOf(event)
    const step = MOVES.get(chord)
    if (step) move(step)
    else if (chord === 'enter' && !event.repeat) startReply()
    else if (chord === ' ')
      detail.current?.scrollBy(0, detail.current.clientHeight * (event.shiftKey ? -0.8 : 0.8))
    else if (chord === 'arrowright' && selected?.row.isExpanded === false) expand(selected.row, true)
    else if (chord === 'arrowleft' && selected) expand(selected.row, false)
    else return
    event.preventDefault()
  }

  return (
    <section className="inbox" aria-label={t('Inbox')}>
      <div className="inbox-side pane">
        <header>
          <h2>{t('Inbox')}</h2>
          <span className="muted small">{t('{{count}} waiting, oldest first', { count })}</span>
        </header>
        <InboxList ref={list} selection={selection} onKeyDown={onListKey} />
        <footer className="muted small">
          <span>
            <kbd>↓</kbd> <kbd>↑</kbd> {t('Next, previous')}
          </span>
          <span>
            <kbd>→</kbd> <kbd>←</kbd> {t('Expand or collapse a group')}
          </span>
        </footer>
      </div>
      <div
        key={turn}
        ref={detail}
        className="inbox-detail pane"
        role="region"
        aria-label={t('Selected item')}
        tabIndex={0}
        onKeyDown={({ key, nativeEvent }) => {
          if (key === 'Escape' && !nativeEvent.isComposing) list.current?.focus()
        }}
      >
        <InboxDetail selection={selection} />
      </div>
    </section>
  )
}
