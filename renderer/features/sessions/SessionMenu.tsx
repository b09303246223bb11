import {
  Archive,
  ArchiveRestore,
  CircleStop,
  Code,
  FileDiff,
  FileOutput,
  Mail,
  MailOpen,
  Pencil,
  Pin,
  PinOff,
  Play,
  Split,
  SquareTerminal,
  Trash2,
} from 'lucide-react'
import type { ReactNode } from 'react'
import type { OpenTarget } from '#shared/customising'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { t } from '../../ui/language'
import { Menu, type Command } from '../../ui/Menu'
import { announce, archive, attempt, haltAgent, openFolder } from '../../data/actions'
import { focusComposer } from '../../data/focus'
import { openAgent, openSessionDialog, showView } from '../../data/navigation'
import { folderOf } from '../../data/overview/queries'
import { loadSession, untilKnown, useOverview } from '../../data/overview/store'
import { openReview } from '../../data/reviews'
import { supervisor } from '../../data/supervisor'

export function SessionMenu({ session, agentId }: { session: Session; agentId?: AgentId }): ReactNode {
  const items = sessionCommands(session, agentId).map((command) => ({ ...command, label: t(command.phrase) }))
  return <Menu label={t('Session actions')} items={items} />
}

/** What can be done with a session as a whole, live or archived. Its folder is the one where `agentId` works. */
export function sessionCommands(session: Session, agentId: AgentId = session.leadId): Command[] {
  const { id, leadId, pinned, unread, archived, running, capabilities, machine } = session

  const ask = (name: 'rename' | 'export' | 'delete' | 'tries') => (): void => {
    openSessionDialog({ name, session })
  }
  const update = (change: { pinned?: boolean; unread?: boolean; archived?: boolean }): Promise<Session> =>
    supervisor.call('sessions.update', { id, ...change })
  // The archive also lists live sessions that no page has brought yet.
  const whenLoaded = (act: () => void) => (): void => void loadSession(leadId).then(act)
  const stop = attempt(() => haltAgent('stop', leadId))
  const resume = attempt(async () => {
    if (archived) await update({ archived: false })
    else await loadSession(leadId)
    await untilKnown(leadId)
    showView('agents')
    openAgent(leadId)
    focusComposer()
  })

  const open = (target: OpenTarget): (() => void) =>
    attempt(
      () => openFolder(machine, folderOf(useOverview.getState(), agentId) ?? session.cwd, target),
      t('The folder did not open'),
    )

  const commands: (Command | false)[] = [
    capabilities.message && !running && { phrase: 'Resume', icon: Play, act: resume },
    capabilities.stop && running && { phrase: 'Stop the session', icon: CircleStop, act: stop },
    capabilities.review &&
      !archived && {
        phrase: 'Review changes',
        icon: FileDiff,
        act: whenLoaded(() => openReview(id, agentId)),
      },
    session.try !== undefined && { phrase: 'Compare the tries', icon: Split, act: whenLoaded(ask('tries')) },
    { phrase: 'Open in editor', icon: Code, act: open('editor') },
    machine === null && { phrase: 'Open in terminal', icon: SquareTerminal, act: open('terminal') },
    { phrase: 'Rename…', icon: Pencil, act: ask('rename') },
    !running &&
      !archived && {
        phrase: unread ? 'Mark as read' : 'Mark as unread',
        icon: unread ? MailOpen : Mail,
        act: attempt(() => update({ unread: !unread })),
      },
    {
      phrase: pinned ? 'Unpin' : 'Pin',
      icon: pinned ? PinOff : Pin,
      act: attempt(() => update({ pinned: !pinned })),
    },
    {
      phrase: archived ? 'Restore to the live view' : 'Archive the session',
      icon: archived ? ArchiveRestore : Archive,
      act: attempt(async () => {
        if (archived) await update({ archived: false })
        else announce('archive', [await archive(session)])
      }),
    },
    { phrase: 'Export…', icon: FileOutput, act: ask('export') },
    { phrase: 'Delete…', icon: Trash2, danger: true, act: ask('delete') },
  ]
  return commands.filter((command) => command !== false)
}
