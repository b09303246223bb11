import type { ReactNode } from 'react'
import { closeDialog } from '../navigation/store'
import { Dialog } from '../ui/Dialog'

const SHORTCUTS: Record<string, Record<string, string[]>> = {
  Anywhere: { 'New session': ['N'], Agents: ['1'], Inbox: ['2'], Archive: ['3'] },
  'In the tree': {
    Filter: ['/'],
    'Next, previous': ['↓', '↑', 'J', 'K'],
    'Expand, collapse': ['→', '←'],
    'Write to the agent': ['Enter'],
  },
  'In the archive': { Search: ['/'], 'Back to the list': ['Backspace'] },
  'The selected agent': {
    'Find in the transcript': ['Ctrl F'],
    'Retry in foreground': ['R'],
    'Send to background': ['Ctrl B'],
    Interrupt: ['Esc'],
    'Send the message': ['Enter'],
    'New line': ['Shift Enter'],
  },
}

export function ShortcutsDialog(): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={closeDialog}>
      {Object.entries(SHORTCUTS).map(([place, shortcuts]) => (
        <section key={place} className="shortcuts">
          <h3 className="caption">{place}</h3>
          <dl>
            {Object.entries(shortcuts).map(([effect, keys]) => (
              <div key={effect}>
                <dt>{effect}</dt>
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
    </Dialog>
  )
}
