import type { ReactNode } from 'react'
import { Dialog } from '../ui/Dialog'
import { keyLabel, MODIFIER } from '../ui/keys'
import { t } from '../ui/language'
import { closeDialog } from '../data/navigation'
import { INBOX_SHORTCUTS } from '../features/inbox/shortcuts'
import { VIEW_COMMANDS, WINDOW_COMMANDS } from './commands'

const PLACES: { place: string; shortcuts: { label: string; keys: string[] }[] }[] = [
  {
    place: t('Anywhere'),
    shortcuts: [
      { label: t('Jump to anything'), keys: [`${MODIFIER.label} K`] },
      ...[...WINDOW_COMMANDS, ...VIEW_COMMANDS].flatMap(({ phrase, shortcut }) =>
        shortcut ? { label: t(phrase), keys: [keyLabel(shortcut)] } : [],
      ),
      { label: t('Undo a stop or an archiving'), keys: [keyLabel('alt+z')] },
    ],
  },
  {
    place: t('In the tree'),
    shortcuts: [
      { label: t('Filter'), keys: [keyLabel('alt+f')] },
      { label: t('Next, previous'), keys: ['↓', '↑'] },
      { label: t('First, last'), keys: ['Home', 'End'] },
      { label: t('Expand, collapse'), keys: ['→', '←'] },
      { label: t('Expand, collapse all'), keys: ['Shift →', 'Shift ←'] },
      { label: t('Write to the agent'), keys: ['Enter'] },
      { label: t('Review changes'), keys: [keyLabel('alt+v')] },
    ],
  },
  {
    place: t('Several sessions'),
    shortcuts: [
      { label: t('Select or deselect'), keys: ['Space'] },
      { label: t('Extend the selection'), keys: ['Shift ↓', 'Shift ↑'] },
      { label: t('Select all'), keys: [`${MODIFIER.label} A`] },
      { label: t('Stop the selected sessions'), keys: [keyLabel('alt+s')] },
      { label: t('Merge the selected sessions'), keys: [keyLabel('alt+g')] },
      { label: t('Archive the selected sessions'), keys: [keyLabel('alt+e')] },
      { label: t('Clear the selection'), keys: ['Esc'] },
    ],
  },
  {
    place: t('The selected agent'),
    shortcuts: [
      { label: t('Find in the transcript'), keys: [`${MODIFIER.label} F`] },
      { label: t('Retry in foreground'), keys: [keyLabel('alt+r')] },
      { label: t('Send to background'), keys: ['Ctrl B'] },
      { label: t('Interrupt, from the message box'), keys: ['Esc'] },
      { label: t('Send the message'), keys: ['Enter'] },
      { label: t('New line'), keys: ['Shift Enter'] },
      { label: t('From an empty message to the tree'), keys: ['←'] },
    ],
  },
  {
    place: t('In a review'),
    shortcuts: [
      { label: t('Next, previous file'), keys: [keyLabel('alt+↓'), keyLabel('alt+↑')] },
      { label: t('Mark as viewed and go on'), keys: [keyLabel('alt+m')] },
      { label: t('Select several lines'), keys: ['Shift ↓', 'Shift ↑'] },
      { label: t('Comment on the lines'), keys: ['Enter'] },
    ],
  },
  { place: t('In the inbox'), shortcuts: INBOX_SHORTCUTS },
  {
    place: t('In the archive'),
    shortcuts: [
      { label: t('Search'), keys: ['/'] },
      { label: t('Select or deselect'), keys: [keyLabel('alt+x')] },
      { label: t('Back to the list'), keys: ['Backspace'] },
    ],
  },
]

export function ShortcutsDialog(): ReactNode {
  return (
    <Dialog title={t('Keyboard shortcuts')} wide onClose={closeDialog}>
      <p className="shortcuts-rule muted">
        {t('Letters and digits are never commands: they go to the message box.')}
      </p>
      <div className="shortcuts">
        {PLACES.map(({ place, shortcuts }) => (
          <section key={place}>
            <h3 className="caption">{place}</h3>
            <dl>
              {shortcuts.map(({ label, keys }) => (
                <div key={label} className="row">
                  <dt>{label}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  )
}
