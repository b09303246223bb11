import { FlaskConical, Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { openDialog, showView, useNavigation, type View } from '../navigation/store'
import { useOverview } from '../overview/store'
import { leaveDemo } from '../setup/demo'
import { ActionButton } from '../ui/ActionButton'
import { Button } from '../ui/Button'
import { Logo } from '../ui/Logo'

export function TopBar(): ReactNode {
  const waiting = useOverview(({ items }) => items.size)
  const isDemo = useOverview(({ app }) => app.demo)
  return (
    <header className="top-bar">
      <h1>
        <Logo size={20} />
        <span>Treeline</span>
      </h1>
      <nav aria-label="Views">
        <Tab view="agents">Agents</Tab>
        <Tab view="inbox">
          Inbox {waiting > 0 && <span className="top-bar-count numeric">{waiting}</span>}
        </Tab>
        <Tab view="archive">Archive</Tab>
        <Tab view="usage">Usage</Tab>
        <Tab view="definitions">Definitions</Tab>
        <Tab view="settings">Settings</Tab>
      </nav>
      <span className="visually-hidden" aria-live="polite">
        {waiting > 0 && `${waiting} waiting for you`}
      </span>
      {isDemo && (
        <div className="demo-label" data-tone="info">
          <FlaskConical size={13} />
          Demo: scripted model
          <ActionButton variant="quiet" small action={leaveDemo}>
            Leave demo
          </ActionButton>
        </div>
      )}
      <Button
        variant="primary"
        icon={Plus}
        hint="N"
        onClick={() => {
          openDialog('new-session')
        }}
      >
        New session
      </Button>
    </header>
  )
}

function Tab({ view, children }: { view: View; children: ReactNode }): ReactNode {
  const isCurrent = useNavigation((navigation) => navigation.view === view)
  return (
    <Button
      variant="quiet"
      aria-current={isCurrent ? 'page' : undefined}
      onClick={() => {
        showView(view)
      }}
    >
      {children}
    </Button>
  )
}
