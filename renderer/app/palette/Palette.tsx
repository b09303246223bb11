import { Command } from 'cmdk'
import { Search } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { Modal } from '../../ui/Dialog'
import { chordOf, MODIFIER } from '../../ui/keys'
import { t } from '../../ui/language'
import { StateIcon } from '../../ui/StateIcon'
import { closeDialog } from '../../data/navigation'
import { useLoadingSince } from '../../data/overview/pages'
import { gatherSections, narrow, type Entry } from './sections'

export function Palette(): ReactNode {
  const [sections, setSections] = useState(gatherSections)
  const [typed, setTyped] = useState('')
  const isLoading = useLoadingSince(typed.trim() ? 0 : null)
  const [wasLoading, setWasLoading] = useState(isLoading)
  if (wasLoading !== isLoading) {
    setWasLoading(isLoading)
    if (!isLoading) setSections(gatherSections())
  }
  const shown = useMemo(
    () => narrow(sections, typed).filter(({ entries }) => entries.length > 0),
    [sections, typed],
  )
  // Until the user moves it, the highlight stays on the best match, which may be one that is loaded late.
  const bestId = shown[0]?.entries[0]?.id
  const [chosenId, setChosenId] = useState<string>()

  return (
    <Modal
      isLight
      className="palette"
      aria-label={t('Jump to anything')}
      onClose={closeDialog}
      onKeyDown={(event) => {
        if (chordOf(event) !== `${MODIFIER.chord}+k`) return
        event.preventDefault()
        closeDialog()
      }}
    >
      <Command
        label={t('Jump to anything')}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={chosenId ?? bestId}
        onValueChange={(id) => setChosenId(id === bestId ? undefined : id)}
      >
        <div className="palette-field row">
          <Search size={16} />
          <Command.Input
            data-autofocus
            placeholder={t('Type a session, an agent or a command')}
            value={typed}
            onValueChange={setTyped}
          />
          {isLoading && <span role="status">{t('Loading older sessions…')}</span>}
          <kbd aria-hidden>Esc</kbd>
        </div>
        <Command.List label={t('Search results')}>
          {shown.map(({ heading, entries }) => (
            <Command.Group key={heading} heading={heading}>
              {entries.map((entry) => (
                <Row key={entry.id} {...entry} />
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Modal>
  )
}

function Row({ id, label, detail, icon: Icon, shortcut, act }: Entry): ReactNode {
  return (
    <Command.Item
      className="row"
      value={id}
      onSelect={() => {
        closeDialog()
        act()
      }}
    >
      {typeof Icon === 'string' ? (
        <StateIcon state={Icon} />
      ) : (
        <Icon size={16} strokeWidth={1.8} className="muted" />
      )}
      <span className="truncate">{label}</span>
      {detail && <span className="palette-detail truncate muted">{detail}</span>}
      {shortcut && (
        <kbd className="push" aria-hidden>
          {shortcut}
        </kbd>
      )}
    </Command.Item>
  )
}
