import type { DesktopCommand, DesktopStatus, ShellBridge } from '#shared/shell-bridge'
import { oneLine } from '#shared/text'
import { language, sayError } from '../ui/language'
import { withMachine } from '../ui/machine'
import { shell } from '../ui/shell'
import { pauseAll } from '../data/actions'
import type { IndexedOverview } from '../data/overview/overview'
import { isStoppable, liveSessions } from '../data/overview/queries'
import { useOverview } from '../data/overview/store'
import { reportFault, supervisor, useConnection } from '../data/supervisor'
import { groupsOf } from '../features/inbox/cards/groups'
import { summaryOf } from '../features/inbox/cards/wording'
import { followNotifications, goTo } from './notifications'

const LISTED_IN_TRAY = 5

/** Updates what lies outside the page: its title, notifications and, in Electron, the tray. */
export function followDesktop(): void {
  followNotifications()
  useOverview.subscribe(({ items }, before) => {
    if (items !== before.items) document.title = items.size > 0 ? `(${items.size}) Treeline` : 'Treeline'
  })
  if (shell) serveShell(shell)
}

function serveShell({ setLanguage, showStatus, onDesktopCommand, finishQuit }: ShellBridge): void {
  void setLanguage(language)
  let shown = ''
  const report = (): void => {
    const status = statusOf(useOverview.getState())
    const json = JSON.stringify(status)
    if (json !== shown) void showStatus(status)
    shown = json
  }
  useOverview.subscribe(report)
  useConnection.subscribe(report)

  onDesktopCommand((command: DesktopCommand) => {
    switch (command.type) {
      case 'go':
        goTo(command.destination)
        return
      case 'pause':
        pauseAll(command.paused).catch(reportFault)
        return
      case 'stop-all':
        void stopAll()
          .then(() => null, sayError)
          .then(finishQuit)
    }
  })
}

function statusOf(overview: IndexedOverview): DesktopStatus {
  const oldest = [...groupsOf(overview).values()].slice(0, LISTED_IN_TRAY).map(([item, ...alike]) => {
    const summary = oneLine(summaryOf(overview, item), 60)
    const title = withMachine(oneLine(overview.sessions.get(item.sessionId)?.title ?? '', 30), item.machine)
    return alike.length > 0
      ? { label: `${summary} ×${alike.length + 1}`, destination: { view: 'inbox' as const } }
      : { label: `${summary} · ${title}`, destination: { agentId: item.agentId } }
  })
  const isStopped = useConnection.getState().phase === 'stopped'
  return {
    waiting: overview.items.size,
    oldest,
    running: isStopped ? 0 : liveSessions(overview).filter(isStoppable).length,
    paused: overview.app.spending.paused,
    demo: overview.app.demo,
  }
}

async function stopAll(): Promise<void> {
  const sessions = liveSessions(useOverview.getState()).filter(isStoppable)
  await Promise.all(sessions.map(({ leadId }) => supervisor.call('agents.stop', { id: leadId })))
}
