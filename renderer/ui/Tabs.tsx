import { Tabs as Base } from '@base-ui/react/tabs'
import type { ReactNode } from 'react'

interface Props<Tab extends string> {
  tabs: readonly Tab[]
  labels: Record<Tab, ReactNode>
  current: Tab
  /** Stands at the end of the row of tabs. */
  action?: ReactNode
  panelClassName: string
  onChange: (tab: Tab) => void
  /** What the current tab shows. */
  children: ReactNode
}

export function Tabs<Tab extends string>({
  tabs,
  labels,
  current,
  action,
  panelClassName,
  onChange,
  children,
}: Props<Tab>): ReactNode {
  return (
    <Base.Root className="tabs" value={current} onValueChange={onChange}>
      <div className="tab-bar">
        <Base.List className="tab-list" activateOnFocus>
          {tabs.map((tab) => (
            <Base.Tab key={tab} value={tab}>
              {labels[tab]}
            </Base.Tab>
          ))}
        </Base.List>
        {action}
      </div>
      <Base.Panel className={panelClassName} value={current} tabIndex={-1}>
        {children}
      </Base.Panel>
    </Base.Root>
  )
}
