import type { KeyboardEvent, ReactNode } from 'react'
import './tabs.css'

interface Props<Tab extends string> {
  tabs: readonly Tab[]
  current: Tab
  panelId: string
  /** Without it, a tab reads as its value. */
  labels?: Record<Tab, ReactNode>
  onChange: (tab: Tab) => void
}

export function Tabs<Tab extends string>({
  tabs,
  current,
  panelId,
  labels,
  onChange,
}: Props<Tab>): ReactNode {
  const handleKey = (event: KeyboardEvent): void => {
    const index = tabs.indexOf(current)
    const wanted = { ArrowRight: (index + 1) % tabs.length, ArrowLeft: index - 1, Home: 0, End: -1 }[
      event.key
    ]
    if (wanted === undefined) return
    event.preventDefault()
    const target = [...event.currentTarget.querySelectorAll('button')].at(wanted)
    target?.focus()
    target?.click()
  }
  return (
    <div className="tabs" role="tablist" onKeyDown={handleKey}>
      {tabs.map((tab) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === current}
          aria-controls={panelId}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => {
            onChange(tab)
          }}
        >
          {labels?.[tab] ?? tab}
        </button>
      ))}
    </div>
  )
}
