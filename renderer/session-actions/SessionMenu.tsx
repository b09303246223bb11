import { Archive, ArchiveRestore, FileOutput, Pencil, Pin, PinOff, Play, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { messageOf } from '#shared/errors'
import type { Session } from '#shared/sessions'
import { focusComposer } from '../composer/focus'
import { supervisor } from '../connection/supervisor'
import { openAgent, showView } from '../navigation/store'
import { untilKnown } from '../overview/store'
import { Menu, type MenuItem } from '../ui/Menu'
import { openSessionDialog } from './store'

/** What can be done with a session as a whole, live or archived. */
export function SessionMenu({ session }: { session: Session }): ReactNode {
  const { id, leadId, pinned, archived, running, imported } = session

  const attempt = (work: () => Promise<unknown>) => (): void => {
    work().catch((error: unknown) => {
      openSessionDialog({ name: 'failure', session, message: messageOf(error) })
    })
  }
  const ask = (name: 'rename' | 'export' | 'delete') => (): void => {
    openSessionDialog({ name, session })
  }
  const update = (change: { pinned?: boolean; archived?: boolean }): Promise<Session> =>
    supervisor.call('sessions.update', { id, ...change })
  const resume = async (): Promise<void> => {
    if (archived) await update({ archived: false })
    await untilKnown(leadId)
    showView('agents')
    openAgent(leadId)
    focusComposer()
  }

  const items: (MenuItem | false)[] = [
    !imported && !running && { label: 'Resume', icon: Play, act: attempt(resume) },
    { label: 'Rename…', icon: Pencil, act: ask('rename') },
    {
      label: pinned ? 'Unpin' : 'Pin',
      icon: pinned ? PinOff : Pin,
      act: attempt(() => update({ pinned: !pinned })),
    },
    {
      label: archived ? 'Restore to the live view' : 'Archive',
      icon: archived ? ArchiveRestore : Archive,
      act: attempt(() => update({ archived: !archived })),
    },
    { label: 'Export…', icon: FileOutput, act: ask('export') },
    { label: 'Delete…', icon: Trash2, danger: true, act: ask('delete') },
  ]
  return <Menu label="Session actions" items={items.filter((item) => item !== false)} />
}
